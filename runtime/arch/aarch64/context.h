/*
 * context.h - the registers of AArch64, as C and assembly see them.
 */
#ifndef BOP_AARCH64_CONTEXT_H
#define BOP_AARCH64_CONTEXT_H

#define CONTEXT_PC 256
#define CONTEXT_FLAGS 264
#define CONTEXT_FPSR 272
#define CONTEXT_FPCR 276
#define CONTEXT_VECTOR_LENGTH 280
#define CONTEXT_VECTORS 288
#define CONTEXT_SCALABLE 800
#define CONTEXT_SIZE 2992
#define LONGEST_VECTOR 64
/* How much of a context matters at a call. */
#define CALL_CONTEXT_SIZE CONTEXT_SCALABLE
#define HOOK_SIZE 16
#define ARCH_BASE_VERSION "GLIBC_2.17"
#define RED_ZONE 0
#define RUNTIME_STACK_SIZE (256 * 1024)

/* Offsets in struct cells. */
#define CELLS_EVENT 32
#define CELLS_VECTOR_LENGTH 40
#define CELLS_SIZE 72
#define CELL_COUNTERS 0 /* 32 bits for each stub, downwards from the table of shared pages */

#ifndef __ASSEMBLER__

#include <linux/audit.h>
#include <stdint.h>

#define PAGE ((uintptr_t)BOP_PAGE_SIZE)
#define ADDRESS_BITS 48
#define ADDRESS_LIMIT ((uintptr_t)1 << ADDRESS_BITS)
#define DWARF_REGISTERS 32
#define ARCH_JUMP_SLOT R_AARCH64_JUMP_SLOT
#define ARCH_AUDIT AUDIT_ARCH_AARCH64
#define ARCH_RSEQ_SIGNATURE 0xd428bc00
#define ARCH_HAS_OLD_CALLS 0
#define ARCH_OWN_CALLS(each) each(rt_sigprocmask), each(sigaltstack)
#define ARCH_SCREENS_CODE 1
#define ARCH_SPAWN_VERSION "GLIBC_2.17"

/* In an instruction, 31 is either the stack pointer or zero. */
enum { X0 = 0, X8 = 8, X16 = 16, X17, X19 = 19, FP = 29, LR, SP, ZERO = SP, REGISTERS };

struct context {
    uint64_t registers[REGISTERS];
    uintptr_t pc;
    uint64_t flags;
    uint32_t fpsr, fpcr;
    uint64_t vector_length; /* in bytes, or 0 if `scalable` is not in use */
    _Alignas(16) uint64_t vectors[32][2];
    /* The Z, P and first-fault registers of SVE, packed as in a signal frame. */
    unsigned char scalable[32 * LONGEST_VECTOR + 17 * LONGEST_VECTOR / 8];
};

struct entry {
    uintptr_t pc, sp;
    uint64_t preserved[FP - X19 + 1], preserved_vectors[8], result;
    uint32_t fpsr, fpcr;
    /* What no segment can change, but home may have changed since the fork. */
    uint64_t thread_pointer, vector_length, signatures[2];
};

static inline uintptr_t context_sp(const struct context *context)
{
    return context->registers[SP];
}

static inline void arch_relax(void)
{
    __asm__ volatile("yield");
}

#endif
#endif
