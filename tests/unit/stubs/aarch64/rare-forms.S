/*
 * rare-forms.S - loads and stores that a library may lack, and registers that stubs also use.
 */
    .arch armv8.4-a+sve
    .section .note.GNU-stack, "", %progbits
    .section .rodata
    .globl rare_forms, rare_forms_end
    .p2align 2
rare_forms:
    /* Signs, extensions and far offsets. */
    ldrsb w0, [x1, -1]!
    ldrsb x0, [x1], 255
    ldrsh w2, [x0, w1, sxtw 1]
    ldrsw x0, [x0, w1, uxtw 2]
    ldr x1, [x0, x1, sxtx]
    ldr q0, [x0, 65520]
    str q31, [x0, x1, lsl 4]
    str x0, [x0, 32760]
    strb wzr, [x2, xzr]
    ldr xzr, [x0], -256
    ldtr x0, [x1, -8]
    sttrh w0, [x1, 2]
    ldpsw x0, x1, [x2, -256]!
    ldp q0, q1, [x0, -1024]
    stnp d0, d1, [x0, 8]
    ldnp w0, w1, [x1, 4]

    /* x16 and x17 serve every stub, and x0 is its first choice of scratch register. */
    ldr x17, [x16, 24]
    ldr x16, [x17, x16]
    str x16, [x16, x17, lsl 3]
    str x17, [x16], 8
    ldp x16, x17, [x16]
    ldp x0, x1, [x0, 16]
    ldp x1, x0, [x0]
    stp x16, x17, [x0, -16]!
    stp x29, x30, [sp, -32]!
    ldp x29, x30, [sp], 32
    str xzr, [sp, -16]!
    ldr x30, [sp, x0]
    st1 {v0.16b}, [x17], x16
    ld1 {v0.8b}, [x0], x0

    /* Structures. */
    ld1 {v0.16b - v3.16b}, [x0], 64
    st1 {v0.16b - v2.16b}, [x1]
    ld2 {v0.4s, v1.4s}, [x0]
    st3 {v0.8b - v2.8b}, [x0], 24
    st4 {v0.2d - v3.2d}, [x0], x1
    ld1 {v0.d}[1], [x0], 8
    st1 {v0.b}[9], [x0]
    st3 {v0.b - v2.b}[1], [x0], 3
    ld3 {v0.h - v2.h}[5], [x0]
    st2 {v0.s, v1.s}[3], [x0], x2
    st4 {v0.d - v3.d}[0], [x0]
    ld1r {v0.8h}, [x0], 2
    ld3r {v0.4s - v2.4s}, [x0]
    ld4r {v0.2d - v3.2d}, [x0], 32

    /* Ordered and atomic. */
    ldarb w0, [x1]
    stlr x0, [x1]
    ldapr w0, [x0]
    ldapursh x0, [x1, -2]
    stlur x0, [x1, 248]
    .irp operation, ldadd, ldclral, ldeora, ldsetl, ldsmax, ldumin, swpal, casal
    \operation x0, x1, [x2]
    .endr
    ldaddb w16, w17, [x0]
    ldumaxh w0, w0, [x0]
    stadd w1, [sp]
    casb w0, w1, [x16]
    casp w0, w1, w2, w3, [x4]
    caspal x16, x17, x0, x1, [x2]

    /* These have no stub. */
    ldaxr x0, [x1]
    stlxr w0, x1, [x2]
    ldxp x0, x1, [x2]
    dc zva, x0
    ld1b {z0.b}, p0/z, [x0]
    ldraa x0, [x1]
    prfm pldl1keep, [x0]
rare_forms_end:
