/*
 * asm.inc - macros for the assembly files.
 *
 * These files do not declare branch protection, so the linker leaves it off for
 * the library and its entry points need no landing pads.
 */
#include "context.h"

#define REG(number) (8 * (number))
#define VECTOR(number) (CONTEXT_VECTORS + 16 * (number))

.macro function name
    .globl \name
    .hidden \name
    .type \name, %function
    .p2align 4
\name:
    .cfi_startproc
.endm

.macro end name
    .cfi_endproc
    .size \name, . - \name
.endm

.macro address to, symbol
    adrp \to, \symbol
    add \to, \to, :lo12:\symbol
.endm

/* Applies ldp or stp to the registers listed, two by two, from \offset(\base) on. */
.macro pairs action, base, offset, step, first, second, rest:vararg
    \action \first, \second, [\base, \offset]
    .ifnb \rest
    pairs \action, \base, (\offset + 2 * \step), \step, \rest
    .endif
.endm

.macro each_vector action, base
    pairs \action, \base, VECTOR(0), 16, q0, q1, q2, q3, q4, q5, q6, q7
    pairs \action, \base, VECTOR(8), 16, q8, q9, q10, q11, q12, q13, q14, q15
    pairs \action, \base, VECTOR(16), 16, q16, q17, q18, q19, q20, q21, q22, q23
    pairs \action, \base, VECTOR(24), 16, q24, q25, q26, q27, q28, q29, q30, q31
.endm

/* These two clobber x9. */
.macro save_fp_status to
    mrs x9, fpsr
    str w9, [\to, CONTEXT_FPSR]
    mrs x9, fpcr
    str w9, [\to, CONTEXT_FPCR]
.endm

.macro load_fp_status from
    ldr w9, [\from, CONTEXT_FPSR]
    msr fpsr, x9
    ldr w9, [\from, CONTEXT_FPCR]
    msr fpcr, x9
.endm

    .section .note.GNU-stack, "", %progbits
    .text
