/*
 * copy.h - what is known of an instruction while its copy is being emitted.
 */
#ifndef BOP_AARCH64_COPY_H
#define BOP_AARCH64_COPY_H

#include "instruction.h"

/* No instruction needs more room than this, both parts together. */
enum { LONGEST_COPY = 512 };
enum { COUNTDOWN_LENGTH = INSTRUCTION_LENGTH };
/* How far a jump can go, less the size of a window. */
#define JUMP_REACH (126 * MIB)

/* One instruction's place in a fragment. */
struct copy {
    struct instruction *instruction;
    uint8_t *start;
    uint8_t *countdown; /* where a stub counts its runs */
    uint8_t *access;    /* where a stub makes the access, with `scratch` holding the address */
    uint8_t *push;      /* always NULL, since no call is copied */
    uint8_t *branch;    /* the end of a direct jump, whose offset is still to be set */
    uint8_t scratch;
    bool spills;

    /* Ends of the jumps from the main part to the part that is out of line. */
    uint8_t *to_gate[9], *to_first_write[8], *checked;
    uint8_t gate_jumps, first_write_jumps;
};

static inline uint32_t encode_jump(uintptr_t from, uintptr_t to)
{
    return 0x14000000 | (uint32_t)((to - from) >> 2 & 0x3ffffff);
}

#endif
