/*
 * stub.h - generates the code that stands in for one instruction.
 */
#ifndef BOP_X86_64_STUB_H
#define BOP_X86_64_STUB_H

#include "instruction.h"

/* No instruction needs more room than this, both parts together. */
enum { LONGEST_COPY = 768 };
enum { COUNTDOWN_LENGTH = 15 };

/* One instruction's place in a fragment. */
struct copy {
    struct instruction *instruction;
    /* If not NULL, this has just set the flags, and a stub repeats it instead of saving them. */
    const struct instruction *comparison;
    uint8_t *start;
    uint8_t *countdown; /* where a stub counts its runs */
    uint8_t *access;    /* where a stub makes the access, with `scratch` holding the address */
    uint8_t *push;      /* where a call pushes its return address */
    uint8_t *branch;    /* the end of a direct jump or branch, whose offset is still to be set */
    uint8_t scratch;
    bool spills, saves_flags;

    /* Ends of the jumps from the main part to the part that is out of line. */
    uint8_t *to_gate[10], *to_first_write[8], *checked;
    uint8_t gate_jumps, first_write_jumps;
};

/* Whether the instruction can be copied to code at `at`. */
bool stub_can_copy(const struct instruction *instruction, const uint8_t *at);
/*
 * Emits the main part at `*at`, and moves that on. `live` is what the program
 * may still use from here on, and `busy` the registers that nearby code uses.
 */
void stub_emit(uint8_t **at, struct copy *copy, uint32_t live, uint32_t busy);
/* Emits the part that is out of line. Returns the entry that skips the checks, if any. */
uint8_t *stub_emit_rest(uint8_t **at, struct copy *copy);

/* Stops a stub from counting its runs, or has it count again. */
void stub_toggle_countdown(uint8_t *countdown, uint8_t set_aside[COUNTDOWN_LENGTH], bool on);

void emit_jump(uint8_t **at, uintptr_t target);
/* Points the jump that ends at `end` to `target`. */
void aim(uint8_t *end, uintptr_t target);

#endif
