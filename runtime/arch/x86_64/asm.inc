/*
 * asm.inc - macros for the assembly files.
 */
#include "context.h"

#define REG(number) (8 * (number))

.macro function name
    .globl \name
    .hidden \name
    .type \name, @function
    .p2align 4
\name:
    .cfi_startproc
.endm

.macro end name
    .cfi_endproc
    .size \name, . - \name
.endm

/* Saves the XSAVE components in %eax to the context at \to. Clobbers %rdx. */
.macro save_fpu to
    xor %edx, %edx
    .irp word, 0, 1, 2, 3, 4, 5, 6, 7
    mov %rdx, CONTEXT_FPU + FPU_HEADER + 8 * \word(\to)
    .endr
    xsave64 CONTEXT_FPU(\to)
.endm

/* Clobbers %rax and %rdx. */
.macro load_fpu from
    mov fpu_features(%rip), %eax
    xor %edx, %edx
    xrstor64 CONTEXT_FPU(\from)
.endm

    .section .note.GNU-stack, "", @progbits
    .text
