/*
 * context.h - the registers of x86-64, as C and assembly see them.
 */
#ifndef BOP_X86_64_CONTEXT_H
#define BOP_X86_64_CONTEXT_H

#define CONTEXT_PC 128
#define CONTEXT_FLAGS 136
#define CONTEXT_FPU 192
#define FPU_MXCSR 24
#define FPU_XMM 160
#define FPU_HEADER 512
#define FPU_LEGACY_SIZE 576
#define FPU_SIZE 2752
#define FPU_LEGACY_FEATURES 3
/* How much of a context matters at a call. */
#define CALL_CONTEXT_SIZE (CONTEXT_FPU + FPU_LEGACY_SIZE)
#define HOOK_SIZE 16
#define ARCH_BASE_VERSION "GLIBC_2.2.5"
#define RED_ZONE 128
#define RUNTIME_STACK_SIZE (256 * 1024)

/* Cells: words that stubs reach through the gs segment, below the table of shared pages. */
#define CELL_GATE (-8)
#define CELL_EVENT (-16)
#define CELL_ADDRESS (-24)
#define CELL_RAX (-40)
#define CELL_FLAGS (-48)
#define CELL_TARGET (-56)
#define CELL_FS_BASE (-64)
#define CELL_SPILLS (-192)   /* one for each register */
#define CELL_COUNTERS (-256) /* 32 bits for each stub, downwards */

#ifndef __ASSEMBLER__

#include <linux/audit.h>
#include <stdint.h>

#define PAGE ((uintptr_t)4096)
#define ADDRESS_LIMIT ((uintptr_t)1 << 47)
#define DWARF_REGISTERS 17
#define ARCH_JUMP_SLOT R_X86_64_JUMP_SLOT
#define ARCH_AUDIT AUDIT_ARCH_X86_64
#define ARCH_RSEQ_SIGNATURE 0x53053053
#define ARCH_HAS_OLD_CALLS 1
#define ARCH_OWN_CALLS(each) each(arch_prctl)
#define ARCH_SCREENS_CODE 0
#define ARCH_SPAWN_VERSION "GLIBC_2.15"

enum { RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R8, R9, R10, R11, R12, R13, R14, R15, REGISTERS };

struct context {
    uint64_t registers[REGISTERS];
    uintptr_t pc;
    uint64_t flags;
    _Alignas(64) unsigned char fpu[FPU_SIZE]; /* as XSAVE writes it */
};

struct entry {
    uintptr_t pc, sp;
    uint64_t preserved[6], result;
    uint32_t mxcsr;
    uint16_t x87_control, x87_status;
};

static inline uintptr_t context_sp(const struct context *context)
{
    return context->registers[RSP];
}

static inline void arch_relax(void)
{
    __builtin_ia32_pause();
}

#endif
#endif
