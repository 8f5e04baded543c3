/* Code on a stack of its own, inside an instance, reads into a live frame below that stack. What
 * counts is what the file holds by then, not what a worker guessed. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <unistd.h>

#include <bop.h>

#include "work.h"

enum { N = 40, STACK_SIZE = 32 << 10 };

/* Switches stacks as coroutine libraries do, without a system call. */
void call_on_stack(uint64_t *argument, void (*function)(uint64_t *), char *top);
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

static uint64_t out[N];
static int file;

static void fetch(uint64_t *to)
{
    REQUIRE(pread(file, to, sizeof *to, 0) == sizeof *to);
}

static __attribute__((noinline)) uint64_t fetch_on(char *top)
{
    uint64_t value = 0;
    call_on_stack(&value, fetch, top);
    return value;
}

static __attribute__((noinline)) uint64_t store_and_fetch(uint64_t value)
{
    _Alignas(16) char stack[STACK_SIZE];
    REQUIRE(pwrite(file, &value, sizeof value, 0) == sizeof value);
    return fetch_on(opaque(stack + sizeof stack));
}

int main(void)
{
    file = open("file", O_RDWR | O_CREAT, 0644);
    for (int i = 0; i < N; i++) {
        BeginPPR();
        out[i] = store_and_fetch(work(i, 1000));
        EndPPR();
    }
    show("out", out, N);
    return 0;
}
