/*
 * home-gate.S - the hooks, and the ways into and out of the runtime in home.
 */
#include <sys/syscall.h>

#include "asm.inc"

#define SIG_BLOCK 0
#define SIG_SETMASK 2

/* Each hook leaves its number in %r11, which calls do not preserve. */
    .set number, 0
.macro hook name, kind
    .globl \name
    .ifc \kind, MARKER
    .hidden \name
    .endif
    .type \name, @function
\name:
    mov $number, %r11d
    jmp *hook_slots + 8 * number(%rip)
    .size \name, . - \name
    .balign HOOK_SIZE
    .set number, number + 1
.endm

.macro hide name, version
    .symver \name, \name\()@\version, remove
.endm

function hook_thunks
#define HOOK(name, kind, detail) hook name, kind
#define HIDDEN(name) hide name, ARCH_BASE_VERSION
#include "hooks.def"
    .cfi_endproc

/* What <bop.h> looks up. */
    .section .data.rel.ro, "aw"
    .globl bop_markers_1
    .type bop_markers_1, @object
    .p2align 3
bop_markers_1:
    .quad bop_begin, bop_end
    .size bop_markers_1, . - bop_markers_1
    .text

/* Asks hooks_dispatch() where a call should go, keeping every argument register. */
function arch_dispatch_gate
    sub $184, %rsp
    .cfi_adjust_cfa_offset 184
    .set at, 0
    .irp r, rdi, rsi, rdx, rcx, r8, r9, rax
    mov %\r, at(%rsp)
    .set at, at + 8
    .endr
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7
    movups %xmm\n, 56 + 16 * \n(%rsp)
    .endr
    mov %r11d, %edi
    mov %rsp, %rsi
    call hooks_dispatch
    mov %rax, %r11
    .set at, 0
    .irp r, rdi, rsi, rdx, rcx, r8, r9, rax
    mov at(%rsp), %\r
    .set at, at + 8
    .endr
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7
    movups 56 + 16 * \n(%rsp), %xmm\n
    .endr
    add $184, %rsp
    .cfi_adjust_cfa_offset -184
    jmp *%r11
end arch_dispatch_gate

/* Most markers are answered by home_begin(). The rest stop the program for home_arrive(). */
function arch_begin_gate
    lea 8(%rsp), %rdx
    push %rdx
    .cfi_adjust_cfa_offset 8
    call home_begin
    pop %r8
    .cfi_adjust_cfa_offset -8
    cmp $-1, %rax
    je 1f
    ret

1:  mov $SYS_rt_sigprocmask, %eax
    mov $SIG_BLOCK, %edi
    lea home_held_signals(%rip), %rsi
    lea home_signal_mask(%rip), %rdx
    mov $8, %r10d
    syscall
    lea home_context(%rip), %rdi
    movq $0, REG(0)(%rdi)
    mov %rbx, REG(3)(%rdi)
    mov %r8, REG(4)(%rdi)
    mov %rbp, REG(5)(%rdi)
    .irp n, 12, 13, 14, 15
    mov %r\n, REG(\n)(%rdi)
    .endr
    pushfq
    popq CONTEXT_FLAGS(%rdi)
    mov (%rsp), %rax
    mov %rax, CONTEXT_PC(%rdi)
    mov $FPU_LEGACY_FEATURES, %eax
    save_fpu %rdi
    lea home_arrive(%rip), %rsi
    jmp context_run_aside
end arch_begin_gate

function context_run_aside
    .cfi_undefined rip
    lea runtime_stack_top(%rip), %rsp
    /* Policies compute in floating point, where the program may have asked for traps. */
    movl $0x1f80, -8(%rsp)
    ldmxcsr -8(%rsp)
    call *%rsi
    ud2
end context_run_aside

/*
 * Signals are let in only when the program's stack is back and holds all that
 * is still needed, since a handler may enter the runtime again or never return.
 */
function context_resume
    .cfi_undefined rip
    load_fpu %rdi
    mov REG(4)(%rdi), %rsp
    sub $RED_ZONE, %rsp
    pushq CONTEXT_PC(%rdi)
    pushq CONTEXT_FLAGS(%rdi)
    .irp n, 11, 10, 7, 6, 2, 1, 0
    pushq REG(\n)(%rdi)
    .endr
    push %rsi
    mov REG(3)(%rdi), %rbx
    mov REG(5)(%rdi), %rbp
    .irp n, 8, 9, 12, 13, 14, 15
    mov REG(\n)(%rdi), %r\n
    .endr
    mov $SYS_rt_sigprocmask, %eax
    mov $SIG_SETMASK, %edi
    mov %rsp, %rsi
    xor %edx, %edx
    mov $8, %r10d
    syscall
    .irp r, rax, rax, rcx, rdx, rsi, rdi, r10, r11
    pop %\r
    .endr
    popfq
    ret $RED_ZONE
end context_resume

/* Tells unwinders that DWARF register \dwarf is at \offset(%rbx). */
.macro saved_in_context dwarf, offset
    .cfi_escape 0x10, \dwarf, 3, 0x73, (\offset & 0x7f) | 0x80, \offset >> 7
.endm

function context_run_below
    .cfi_signal_frame
    mov %rdi, %rbx
    mov %rdi, %rsp
    .cfi_escape 0x0f, 3, 0x73, REG(4), 0x06 /* the frame address is at REG(4)(%rbx) */
    saved_in_context 3, 24
    saved_in_context 6, 40
    saved_in_context 12, 96
    saved_in_context 13, 104
    saved_in_context 14, 112
    saved_in_context 15, 120
    saved_in_context 16, CONTEXT_PC
    call *%rsi
    ud2
end context_run_below

function context_invoke
    push %rbp
    .cfi_adjust_cfa_offset 8
    .cfi_offset rbp, -16
    mov %rsp, %rbp
    .cfi_def_cfa_register rbp
    push %rdi
    mov %rsi, %r11
    mov %rdi, %r10
    mov %rdx, %rcx
    sub %rdx, %rsp
    and $-16, %rsp
    mov REG(4)(%r10), %rsi
    add $8, %rsi
    mov %rsp, %rdi
    rep movsb
    load_fpu %r10
    mov REG(0)(%r10), %rax
    mov REG(1)(%r10), %rcx
    mov REG(2)(%r10), %rdx
    mov REG(6)(%r10), %rsi
    mov REG(7)(%r10), %rdi
    mov REG(8)(%r10), %r8
    mov REG(9)(%r10), %r9
    call *%r11
    mov %rax, %rsi
    mov -8(%rbp), %rdi
    mov $FPU_LEGACY_FEATURES, %eax
    save_fpu %rdi
    mov %rsi, %rax
    leave
    .cfi_def_cfa rsp, 8
    ret
end context_invoke
