/*
 * base.S - system calls and memory functions that touch nothing of the program's.
 *
 * The C library's memcpy and memset read tunables from memory that a worker
 * protects, and its code may be patched there. These definitions are hidden,
 * so they serve the whole runtime and nobody else. They use no AVX register.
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
    mov %rdi, %rax
    mov %rsi, %rdi
    mov %rdx, %rsi
    mov %rcx, %rdx
    mov %r8, %r10
    mov %r9, %r8
    mov 8(%rsp), %r9
.Lsyscall:
    syscall
    .globl arch_syscall_return
    .hidden arch_syscall_return
arch_syscall_return:
    ret
end os_call

function arch_signal_return
    mov $SYS_rt_sigreturn, %eax
    jmp .Lsyscall
end arch_signal_return

function memmove
    mov %rdi, %rax
    sub %rsi, %rax
    cmp %rdx, %rax
    mov %rdi, %rax
    jae 3f
1:  cmp $8, %rdx
    jb 2f
    sub $8, %rdx
    mov (%rsi,%rdx), %rcx
    mov %rcx, (%rdi,%rdx)
    jmp 1b
2:  sub $1, %rdx
    jb 4f
    movzbl (%rsi,%rdx), %ecx
    mov %cl, (%rdi,%rdx)
    jmp 2b
3:  mov %rdx, %rcx
    rep movsb
4:  ret
end memmove

function memcpy
    mov %rdi, %rax
    cmp $16, %rdx
    jb 2f
    cmp $512, %rdx
    ja 4f
    movups -16(%rsi,%rdx), %xmm1
    lea -16(%rdi,%rdx), %rdx
1:  movups (%rsi), %xmm0
    movups %xmm0, (%rdi)
    add $16, %rsi
    add $16, %rdi
    cmp %rdx, %rdi
    jb 1b
    movups %xmm1, (%rdx)
    ret
2:  cmp $8, %edx
    jb 3f
    mov (%rsi), %rcx
    mov -8(%rsi,%rdx), %rsi
    mov %rcx, (%rdi)
    mov %rsi, -8(%rdi,%rdx)
    ret
3:  sub $1, %rdx
    jb 5f
    movzbl (%rsi,%rdx), %ecx
    mov %cl, (%rdi,%rdx)
    jmp 3b
4:  mov %rdx, %rcx
    rep movsb
5:  ret
end memcpy

function memset
    mov %rdi, %r8
    movzbl %sil, %eax
    cmp $256, %rdx
    ja 3f
    movabs $0x0101010101010101, %rcx
    imul %rcx, %rax
1:  cmp $8, %edx
    jb 2f
    sub $8, %edx
    mov %rax, (%rdi,%rdx)
    jmp 1b
2:  sub $1, %edx
    jb 4f
    mov %al, (%rdi,%rdx)
    jmp 2b
3:  mov %rdx, %rcx
    rep stosb
4:  mov %r8, %rax
    ret
end memset

function memcmp
1:  cmp $64, %rdx
    jb 2f
    .irp n, 0, 1, 2, 3
    movups 16 * \n(%rdi), %xmm\n
    movups 16 * \n(%rsi), %xmm4
    pcmpeqb %xmm4, %xmm\n
    .endr
    pand %xmm1, %xmm0
    pand %xmm3, %xmm2
    pand %xmm2, %xmm0
    pmovmskb %xmm0, %eax
    cmp $0xffff, %eax
    jne 2f
    add $64, %rdi
    add $64, %rsi
    sub $64, %rdx
    jmp 1b
2:  cmp $8, %rdx
    jb 3f
    mov (%rdi), %rax
    cmp (%rsi), %rax
    jne 3f
    add $8, %rdi
    add $8, %rsi
    sub $8, %rdx
    jmp 2b
3:  xor %eax, %eax
4:  sub $1, %rdx
    jb 5f
    movzbl (%rdi), %eax
    movzbl (%rsi), %ecx
    inc %rdi
    inc %rsi
    sub %ecx, %eax
    jz 4b
5:  ret
end memcmp
