/*
 * worker-gate.S - the ways into and out of the runtime in a worker.
 *
 * The program's stack may be protected, so the gates never touch it. They save
 * the integer registers and the low halves of %xmm0 to %xmm15, which is all
 * that code built without AVX can change.
 */
#include "asm.inc"

#define GATE_SIGNAL (-1)
#define GATE_HOOK (-2)
#define GATE_RETURN (-3)

    .bss
    .p2align 6
saved:
    .skip CONTEXT_FPU + FPU_SIZE
    .text

.macro each_register action
    .set at, 0
    .irp r, rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15
    .ifc \action, save
    mov %\r, saved + at(%rip)
    .else
    mov saved + at(%rip), %\r
    .endif
    .set at, at + 8
    .endr
.endm

.macro each_vector action, base
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
    .ifc \action, save
    movaps %xmm\n, CONTEXT_FPU + FPU_XMM + 16 * \n(\base)
    .else
    movaps CONTEXT_FPU + FPU_XMM + 16 * \n(\base), %xmm\n
    .endif
    .endr
.endm

/* worker_quick(first, second, hook) returns a result in %rax, and in %dl whether it has one. */
function arch_quick_gate
    .cfi_undefined rip
    cmp arch_quick_stack(%rip), %rsp
    jb arch_hook_gate
    cmp arch_quick_stack + 8(%rip), %rsp
    jae arch_hook_gate
    mov %rsp, %rcx
    lea runtime_stack_top - 8(%rip), %rsp
    push %rcx
    push %rdx
    push %rdi
    push %rsi
    push %r11
    mov %r11d, %edx
    add $8, %rcx
    call worker_quick
    test %dl, %dl
    jz 1f
    mov 32(%rsp), %rsp
    ret
1:  pop %r11
    pop %rsi
    pop %rdi
    pop %rdx
    pop %rsp
    jmp arch_hook_gate
end arch_quick_gate

function arch_hook_gate
    movl $GATE_HOOK, %gs:CELL_EVENT
    jmp stub_gate
end arch_hook_gate

function arch_return_gate
    movl $GATE_RETURN, %gs:CELL_EVENT
    jmp stub_gate
end arch_return_gate

function signal_gate
    movl $GATE_SIGNAL, %gs:CELL_EVENT
    jmp stub_gate
end signal_gate

/* Calls worker_event(context, event, hook), and goes on from the context as that leaves it. */
function stub_gate
    .cfi_undefined rip
    each_register save
    lea runtime_stack_top(%rip), %rsp
    lea saved(%rip), %rdi
    pushfq
    popq CONTEXT_FLAGS(%rdi)
    cld
    each_vector save, %rdi
    mov %gs:CELL_EVENT, %esi
    mov %r11d, %edx
    call worker_event
.Lleave:
    lea saved(%rip), %rdi
    each_vector load, %rdi
    pushq CONTEXT_FLAGS(%rdi)
    popfq
    each_register load
    jmp *saved + CONTEXT_PC(%rip)
end stub_gate

function context_enter_worker
    .cfi_undefined rip
    mov %rdi, %rsi
    lea saved(%rip), %rdi
    mov $CALL_CONTEXT_SIZE, %ecx
    rep movsb
    jmp .Lleave
end context_enter_worker

function context_complete
    each_vector load, %rdi
    mov fpu_features(%rip), %eax
    mov $FPU_LEGACY_FEATURES, %edx
    test %sil, %sil
    cmovnz %edx, %eax
    save_fpu %rdi
    ret
end context_complete

function context_install
    load_fpu %rdi
    ret
end context_install
