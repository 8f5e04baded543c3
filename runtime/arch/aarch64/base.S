/*
 * base.S - system calls and memory functions that touch nothing of the program's.
 *
 * The C library's code may be patched in a worker, or not yet allowed to run.
 * These definitions are hidden, so they serve the whole runtime and nobody else.
 */
#include <sys/syscall.h>

#include "asm.inc"

    .bss
    .globl runtime_stack_top
    .hidden runtime_stack_top
    .p2align 6
    .skip RUNTIME_STACK_SIZE
runtime_stack_top:
    .text

function os_call
    mov x8, x0
    mov x0, x1
    mov x1, x2
    mov x2, x3
    mov x3, x4
    mov x4, x5
    mov x5, x6
.Lsyscall:
    svc 0
    .globl arch_syscall_return
    .hidden arch_syscall_return
arch_syscall_return:
    ret
end os_call

function gate_load_frame
    .cfi_undefined x30
    mov sp, x0
    b arch_signal_return
end gate_load_frame

function arch_signal_return
    mov x8, SYS_rt_sigreturn
    b .Lsyscall
end arch_signal_return

function memmove
    sub x3, x0, x1
    cmp x3, x2
    b.hs memcpy
1:  cmp x2, 16
    b.lo 2f
    sub x2, x2, 16
    ldr q0, [x1, x2]
    str q0, [x0, x2]
    b 1b
2:  cbz x2, 3f
    sub x2, x2, 1
    ldrb w3, [x1, x2]
    strb w3, [x0, x2]
    b 2b
3:  ret
end memmove

/* It goes strictly forwards, which memmove relies on. */
function memcpy
    mov x3, x0
1:  cmp x2, 32
    b.lo 2f
    ldp q0, q1, [x1], 32
    stp q0, q1, [x3], 32
    sub x2, x2, 32
    b 1b
2:  cmp x2, 8
    b.lo 3f
    ldr x4, [x1], 8
    str x4, [x3], 8
    sub x2, x2, 8
    b 2b
3:  cbz x2, 4f
    ldrb w4, [x1], 1
    strb w4, [x3], 1
    sub x2, x2, 1
    b 3b
4:  ret
end memcpy

function memset
    mov x3, x0
    dup v0.16b, w1
1:  cmp x2, 32
    b.lo 2f
    stp q0, q0, [x3], 32
    sub x2, x2, 32
    b 1b
2:  cmp x2, 8
    b.lo 3f
    str d0, [x3], 8
    sub x2, x2, 8
    b 2b
3:  cbz x2, 4f
    strb w1, [x3], 1
    sub x2, x2, 1
    b 3b
4:  ret
end memset

function memcmp
1:  cmp x2, 16
    b.lo 2f
    ldp x3, x4, [x0]
    ldp x5, x6, [x1]
    cmp x3, x5
    ccmp x4, x6, 0, eq
    b.ne 2f
    add x0, x0, 16
    add x1, x1, 16
    sub x2, x2, 16
    b 1b
2:  mov w3, 0
3:  cbz x2, 4f
    ldrb w3, [x0], 1
    ldrb w4, [x1], 1
    sub x2, x2, 1
    subs w3, w3, w4
    b.eq 3b
4:  mov w0, w3
    ret
end memcmp
