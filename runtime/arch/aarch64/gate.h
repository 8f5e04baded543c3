/*
 * gate.h - what the assembly files and the rest of this folder offer each other.
 */
#ifndef BOP_AARCH64_GATE_H
#define BOP_AARCH64_GATE_H

#include "arch/arch.h"

/*
 * Nothing can be stored without a register for the address. So each way into
 * the gate first puts x16 and x17 in such cells, and then points x16 at them.
 * Stubs have theirs at the start of their window, within reach of a literal load.
 */
struct cells {
    uint64_t x16, x17;
    uint64_t spill; /* a stub's scratch register */
    uint64_t base;  /* the base register of a load that overwrites it */
    int64_t event;
    uint64_t vector_length; /* 0 if the SVE registers are dead */
    /* Constants for stubs. */
    uintptr_t gate, alias_table, thread_pointer;
};

extern struct cells signal_cells;
extern const char hook_thunks[];
/* The last place in a stub that code_proceed() chose. x17 is dead there. */
extern uintptr_t gate_proceeds_at;

void signal_gate(void);
void stub_gate(void);
/* The gate calls this with the program's registers saved. */
_Noreturn void gate_serve(struct context *context, int event);
/* Goes on from a context in which x17 is dead. */
_Noreturn void gate_leave(const struct context *context);
/* Has the kernel load a signal frame. */
_Noreturn void gate_load_frame(const void *frame);

/* In bytes, or 0 without SVE. */
uint64_t processor_vector_length(void);
/* In home: whether loading a frame would leave the program's state intact. */
bool processor_can_resume(void);
/* The bits of the processor's state, other than the flags, that a signal frame holds. */
uint64_t processor_mode_bits(void);
/* Fills in the part of an entry that is not in a context. */
void processor_describe(struct entry *entry);

#endif
