/*
 * gate.h - what the assembly files offer to the rest of this folder.
 */
#ifndef BOP_X86_64_GATE_H
#define BOP_X86_64_GATE_H

#include <stdbool.h>
#include <stdint.h>

/* The XSAVE components that a context holds. */
extern uint32_t fpu_features;
extern bool has_protection_keys;
extern const char hook_thunks[];

void signal_gate(void);
/* Stubs jump here with every register as it was before their instruction. */
void stub_gate(void);

#endif
