/*
 * copy.h - what is known of an instruction while its copy is being emitted.
 */
#ifndef BOP_X86_64_COPY_H
#define BOP_X86_64_COPY_H

#include "instruction.h"

/* No instruction needs more room than this, both parts together. */
enum { LONGEST_COPY = 1024 };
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
    /* Ends of the jumps from the main part to the part that is out of line. */
    uint8_t *to_gate[10], *to_first_write[8], *checked, *to_spill, *to_miss;
    uint8_t gate_jumps, first_write_jumps;

    uint8_t scratch;
    bool spills, is_spare, saves_flags;
};

#endif
