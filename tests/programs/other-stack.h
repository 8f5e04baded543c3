#ifndef BOP_TESTS_OTHER_STACK_H
#define BOP_TESTS_OTHER_STACK_H

/* Switches stacks as coroutine libraries do, without a system call. */
void call_on_stack(void *argument, void (*function)(void *), char *top);
__asm__(".pushsection .text\n"
#ifdef __aarch64__
        "call_on_stack: stp x29, x30, [sp, -16]!\n"
        "mov x29, sp\n"
        "and sp, x2, -16\n"
        "blr x1\n"
        "mov sp, x29\n"
        "ldp x29, x30, [sp], 16\n"
#else
        "call_on_stack: pushq %rbp\n"
        "movq %rsp, %rbp\n"
        "movq %rdx, %rsp\n"
        "call *%rsi\n"
        "leave\n"
#endif
        "ret\n"
        ".popsection");

#endif
