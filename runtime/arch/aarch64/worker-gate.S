/*
 * worker-gate.S - the ways into and out of the runtime in a worker.
 *
 * The program's stack may be protected, so the gates never touch it. They save
 * every register, since a system call of the runtime's would clear those of SVE.
 */
#include "asm.inc"

#define GATE_HOOK (-2)
#define GATE_RETURN (-3)

    .arch_extension sve

    .bss
    .p2align 6
saved:
    .skip CONTEXT_SIZE
call_cells:
    .skip CELLS_SIZE
    .text

/* Applies ldr or str to the Z and P registers of the context at x17. Leaves x9 at the latter. */
.macro each_scalable action
    add x9, x17, CONTEXT_SCALABLE
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
    \action z\n, [x9, \n, mul vl]
    .endr
    .irp n, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
    \action z\n, [x9, \n, mul vl]
    .endr
    addvl x9, x9, 16
    addvl x9, x9, 16
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
    \action p\n, [x9, \n, mul vl]
    .endr
.endm

.macro most_registers action
    pairs \action, x17, REG(0), 8, x0, x1, x2, x3, x4, x5, x6, x7
    pairs \action, x17, REG(8), 8, x8, x9, x10, x11, x12, x13, x14, x15
    pairs \action, x17, REG(19), 8, x19, x20, x21, x22, x23, x24, x25, x26, x27, x28, x29, x30
.endm

/* worker_quick(first, second, hook, sp) returns a result in x0, and in w1 whether it has one. */
function arch_quick_gate
    .cfi_undefined x30
    mov x9, sp
    address x16, runtime_stack_top
    sub sp, x16, 64
    pairs stp, sp, 0, 8, x9, x30, x0, x1, x2, x3, x8, x17
    mov w2, w17
    mov x3, x9
    bl worker_quick
    tst w1, 0xff
    ldp x9, x30, [sp]
    b.eq 1f
    mov sp, x9
    ret
1:  pairs ldp, sp, 16, 8, x0, x1, x2, x3, x8, x17
    mov sp, x9
    b arch_hook_gate
end arch_quick_gate

function arch_hook_gate
    address x16, call_cells
    str x17, [x16, 8]
    mov x17, GATE_HOOK
    str x17, [x16, CELLS_EVENT]
    b stub_gate
end arch_hook_gate

function arch_return_gate
    address x16, call_cells
    mov x17, GATE_RETURN
    str x17, [x16, CELLS_EVENT]
    b stub_gate
end arch_return_gate

function signal_gate
    address x16, signal_cells
    b stub_gate
end signal_gate

/* Takes the cells in x16. */
function stub_gate
    .cfi_undefined x30
    address x17, saved
    most_registers stp
    ldp x0, x1, [x16]
    stp x0, x1, [x17, REG(16)]
    str x18, [x17, REG(18)]
    mov x0, sp
    str x0, [x17, REG(31)]
    mrs x0, nzcv
    str x0, [x17, CONTEXT_FLAGS]
    save_fp_status x17
    each_vector stp, x17
    ldr x0, [x16, CELLS_VECTOR_LENGTH]
    str x0, [x17, CONTEXT_VECTOR_LENGTH]
    cbz x0, 1f
    each_scalable str
    rdffr p0.b
    str p0, [x9, 16, mul vl]
1:  address x0, runtime_stack_top
    mov sp, x0
    mov x0, x17
    ldr x1, [x16, CELLS_EVENT]
    bl gate_serve
    udf 0
end stub_gate

/* It leaves by a return, which branch protection lets land anywhere. */
function gate_leave
    .cfi_undefined x30
    mov x17, x0
    each_vector ldp, x17
    ldr x0, [x17, CONTEXT_VECTOR_LENGTH]
    cbz x0, 1f
    each_scalable ldr
    ldr p0, [x9, 16, mul vl]
    wrffr p0.b
    ldr p0, [x9]
1:  load_fp_status x17
    ldr x0, [x17, CONTEXT_FLAGS]
    msr nzcv, x0
    ldr x0, [x17, REG(31)]
    mov sp, x0
    most_registers ldp
    ldr x16, [x17, REG(16)]
    ldr x18, [x17, REG(18)]
    ldr x17, [x17, CONTEXT_PC]
    ret x17
end gate_leave
