/*
 * home-gate.S - the hooks, and the ways into and out of the runtime in home.
 */
#include <sys/syscall.h>

#include "asm.inc"

#define SIG_BLOCK 0
/* DWARF's numbers: the first vector register, and a column for a pc that is not in x30. */
#define DWARF_V0 64
#define DWARF_PC 96

/* Each hook leaves its number in x17, which calls do not preserve. */
    .set number, 0
.macro hook name, kind
    .globl \name
    .ifc \kind, MARKER
    .hidden \name
    .endif
    .type \name, %function
\name:
    mov w17, number
    adrp x16, hook_slots + 8 * number
    ldr x16, [x16, :lo12:hook_slots + 8 * number]
    br x16
    .size \name, . - \name
    .set number, number + 1
.endm

.macro hide name, version
    .symver \name, \name\()@\version, remove
.endm

    .hidden hook_slots
function hook_thunks
#define HOOK(name, kind, detail) hook name, kind
#define HIDDEN(name) hide name, ARCH_BASE_VERSION
#include "hooks.def"
    .cfi_endproc

/* What <bop.h> looks up. */
    .section .data.rel.ro, "aw"
    .globl bop_markers_1
    .type bop_markers_1, %object
    .p2align 3
bop_markers_1:
    .quad bop_begin, bop_end
    .size bop_markers_1, . - bop_markers_1
    .text

.macro open_frame size
    stp x29, x30, [sp, -\size]!
    .cfi_def_cfa_offset \size
    .cfi_offset x29, -\size
    .cfi_offset x30, 8 - \size
    mov x29, sp
.endm

.macro close_frame size
    ldp x29, x30, [sp], \size
    .cfi_def_cfa sp, 0
    .cfi_restore x29
    .cfi_restore x30
.endm

.macro each_argument action, base, integers, vectors
    pairs \action, \base, \integers, 8, x0, x1, x2, x3, x4, x5, x6, x7, x8, x9
    pairs \action, \base, \vectors, 16, q0, q1, q2, q3, q4, q5, q6, q7
.endm

/* Asks hooks_dispatch() where a call should go, keeping every argument register. */
function arch_dispatch_gate
    open_frame 224
    each_argument stp, sp, 16, 96
    mov w0, w17
    add x1, sp, 16
    bl hooks_dispatch
    mov x16, x0
    each_argument ldp, sp, 16, 96
    close_frame 224
    br x16
end arch_dispatch_gate

/* Most markers are answered by home_begin(). The rest stop the program for home_arrive(). */
function arch_begin_gate
    mov x2, sp
    open_frame 16
    bl home_begin
    cmn x0, 1
    b.ne 2f
    /* A program that could not be resumed just runs the instance. */
    bl processor_can_resume
    and x0, x0, 1
    neg x0, x0
2:  close_frame 16
    cmn x0, 1
    b.eq 1f
    ret

1:  mov x8, SYS_rt_sigprocmask
    mov x0, SIG_BLOCK
    address x1, home_held_signals
    address x2, home_signal_mask
    mov x3, 8
    svc 0
    address x0, home_context
    str xzr, [x0, REG(0)]
    mov x1, sp
    pairs stp, x0, REG(18), 8, x18, x19, x20, x21, x22, x23, x24, x25, x26, x27, x28, x29, x30, x1
    stp x30, xzr, [x0, CONTEXT_PC]
    str xzr, [x0, CONTEXT_VECTOR_LENGTH]
    pairs stp, x0, VECTOR(8), 16, q8, q9, q10, q11, q12, q13, q14, q15
    save_fp_status x0
    address x1, home_arrive
    b context_run_aside
end arch_begin_gate

function context_run_aside
    .cfi_undefined x30
    address x9, runtime_stack_top
    mov sp, x9
    /* Policies compute in floating point, where the program may have asked for traps. */
    msr fpcr, xzr
    blr x1
    udf 0
end context_run_aside

/* Tells unwinders that DWARF register \dwarf is at \offset(x19). */
.macro saved_in_context dwarf, offset
    .cfi_escape 0x10, \dwarf, 3, 0x83, ((\offset) & 0x7f) | 0x80, (\offset) >> 7
.endm

function context_run_below
    .cfi_signal_frame
    .cfi_return_column DWARF_PC
    mov x19, x0
    mov sp, x0
    /* The frame address is at REG(31)(x19). */
    .cfi_escape 0x0f, 4, 0x83, (REG(31) & 0x7f) | 0x80, REG(31) >> 7, 0x06
    .irp n, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30
    saved_in_context \n, (8*\n)
    .endr
    .irp n, 8, 9, 10, 11, 12, 13, 14, 15
    saved_in_context (DWARF_V0+\n), (CONTEXT_VECTORS+16*\n)
    .endr
    saved_in_context DWARF_PC, CONTEXT_PC
    /* A signal handler inherits these. */
    load_fp_status x0
    blr x1
    udf 0
end context_run_below

function context_invoke
    open_frame 32
    .cfi_def_cfa_register x29
    str x0, [x29, 16]
    mov x16, x1
    mov x17, x0
    sub x0, sp, x2
    and sp, x0, -16
    mov x0, sp
    ldr x1, [x17, REG(31)]
    bl memcpy /* the runtime's, which leaves x16 and x17 alone */
    load_fp_status x17
    each_argument ldp, x17, REG(0), VECTOR(0)
    blr x16
    ldr x1, [x29, 16]
    save_fp_status x1
    mov sp, x29
    close_frame 32
    ret
end context_invoke
