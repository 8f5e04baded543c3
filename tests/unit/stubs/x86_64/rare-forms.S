/*
 * rare-forms.S - instructions that the installed libraries may lack. They are data here.
 */
    .section .note.GNU-stack, "", @progbits
    .section .rodata
    .globl rare_forms, rare_forms_end
rare_forms:

/* Masks, broadcasts and compressed displacements. */
    .irp move, vmovdqu8, vmovdqu16, vmovdqu32, vmovdqu64, vmovdqa32, vmovdqa64, vmovups, vmovapd
    .irp vector, xmm1, ymm17, zmm9
    \move 64(%rsi), %\vector{%k1}
    \move (%r9,%rcx,2), %\vector{%k7}{z}
    \move %\vector, -128(%rdi){%k2}
    .endr
    .endr
    .irp compare, vpcmpeqb, vpcmpeqd, vpcmpltub, vpcmpltb, vpcmpltd
    \compare 64(%rdx), %zmm3, %k1{%k1}
    .endr
    vpminub (%rax), %ymm20, %ymm21{%k3}{z}
    vpminud (%rax), %zmm2, %zmm4{%k4}
    vpminud 4(%rax){1to16}, %zmm2, %zmm4{%k4}
    vaddpd 8(%r13){1to8}, %zmm2, %zmm30
    vaddps (%rbx), %zmm2, %zmm3{%k5}
    vmovss %xmm1, (%rbx){%k1}
    vpbroadcastb 3(%rsi), %zmm0
    vbroadcasti32x4 16(%rsi), %zmm0
    vextracti64x4 $1, %zmm5, 32(%rdi)
    vpmovqb %zmm5, 8(%rdi)
    vpmovzxbq 8(%rsi), %zmm6
    vcvtps2ph $0, %ymm1, (%rdi)
    vpternlogd $0x96, 64(%r12), %zmm1, %zmm2
    vmovddup 8(%rsi), %xmm18
    vpsllq 16(%rsi), %zmm1, %zmm2
    kmovq (%rsi), %k3
    kmovb %k3, (%rdi)

/* The bytes that these touch do not follow from the operand alone. */
    vpcompressd %zmm1, (%rdi){%k1}
    vpexpandd (%rsi), %zmm1{%k1}
    vmaskmovps %ymm1, %ymm2, (%rdi)
    vpmaskmovd (%rsi), %ymm2, %ymm1
    maskmovdqu %xmm1, %xmm2
    vpgatherdd %ymm2, (%rsi,%ymm1,4), %ymm0
    bt %rax, (%rsi)
    bts %ecx, (%rsi)
    fnstenv (%rdi)
    xlat

/* Strings. */
    .irp size, b, w, l, q
    movs\size
    stos\size
    rep movs\size
    rep stos\size
    .endr
    lodsb
    repe cmpsb
    repne scasb

/* The stack, calls and jumps. */
    push %rbx
    push %r12
    push %rsp
    push $-3
    push $0x12345678
    pushq 8(%rsi)
    pushq 8(%rsp)
    pushw %ax
    pop %rbp
    pop %r15
    pop %rsp
    popq (%rdi)
    leave
    ret
    rep ret
    call 1f
1:  call *%rax
    call *%r11
    .irp transfer, call, jmp
    \transfer *(%rax)
    \transfer *16(%rsp)
    \transfer *0x100(%r11,%r15,8)
    \transfer *0x100(%rip)
    \transfer *%fs:0x100
    notrack \transfer *0x100(,%rdx,8)
    .endr

/* Thread-local data. */
    mov %fs:0x100, %rax
    mov %r10d, %fs:(%rax)
    addw $3, %fs:8(%rbx,%rcx,2)
    vmovdqu %fs:(%rdx), %ymm1
    lock incl %fs:0x100

/* High bytes, which no instruction with a REX prefix can name. */
    mov %ah, (%rdi)
    mov (%rsi), %bh
    add %ch, 1(%rbx,%rsi)
    xchg %dh, (%rdx)
    cmpxchg %bh, (%rdi)
    mov %sil, (%rdi)

/* Atomics, and other instructions with implicit or conditional operands. */
    lock xadd %r15, (%r14)
    lock cmpxchg %ecx, (%rsi)
    lock cmpxchg8b (%rsi)
    lock cmpxchg16b (%r8)
    lock btsl $35, (%rdi)
    lock orb $1, (%rdi)
    adcq $1, (%rdi)
    sbb (%rsi), %r15
    rclb (%rdi)
    shlq %cl, (%rdi)
    shlq $32, (%rdi)
    shld %cl, %rbx, (%rdi)
    cmovo (%rsi), %r15d
    seto (%rdi)
    mulq (%rdx)
    mulx (%rsi), %r15, %r14
    adox (%rsi), %r11
    bsf (%rsi), %r15
    crc32b (%rsi), %r15d
    movbe %ax, (%rdi)
    movnti %rax, (%rdi)
    mov (%r15), %r15w
    mov (%rax,%rax), %ecx
    pcmpestri $0, (%rsi), %xmm1
    pextrb $3, %xmm9, (%rdi)
    insertps $0x10, (%rsi), %xmm1
    movhps %xmm1, (%rdi)
    punpcklbw (%rsi), %mm1
    stmxcsr (%rdi)

/* x87. */
    .irp operation, flds, fldl, fldt, filds, fildll, fbld, faddl, fidivl, fcomps, fldcw
    \operation (%rsi)
    .endr
    .irp operation, fsts, fstpl, fstpt, fists, fistpll, fisttpl, fbstp, fnstcw, fnstsw
    \operation 3(%r12)
    .endr

rare_forms_end:
