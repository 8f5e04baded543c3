/*
 * instruction.h - a decoded instruction, and what has been built for it.
 */
#ifndef BOP_AARCH64_INSTRUCTION_H
#define BOP_AARCH64_INSTRUCTION_H

#include "arch/code.h"
#include "code/profile.h"

enum { INSTRUCTION_LENGTH = 4, NO_REGISTER = 0xff };

/* A set of registers has a bit for each. Stubs leave the flags alone. */
#define LIVE_ALL UINT32_MAX

/* Where control goes next. */
enum transfer {
    GOES_ON,
    JUMPS,
    BRANCHES,
    IMMOVABLE, /* it is run where it is: calls, returns, and whatever is not understood */
};

enum {
    FORM_NONE,
    FORM_OPERAND, /* its access can be redirected by giving it another base register */
};

struct fragment;

struct instruction {
    uintptr_t address;
    uintptr_t target; /* of a direct transfer, or the address that it computes from its own */
    uint32_t word;
    uint32_t direct; /* the same access with no offset or write-back, and no base filled in */
    uint32_t uses, kills;
    /* It accesses base + displacement + (index, extended << shift). */
    int32_t displacement;
    uint8_t base, index, extension, shift;
    /* It then adds one of these to the base. */
    int16_t step;
    uint8_t step_register;
    uint8_t transfer, form, size;
    bool has_operand, is_relative, reads, writes;
    bool loads_base; /* in a pair, so that a fault may leave it half loaded */

    int stub;         /* its number, or 0 if it has never had one */
    bool is_diverted; /* copies of it go through a stub */
    bool is_patched;
    struct profile profile;
    /* Its latest copy. */
    struct fragment *fragment;
    uintptr_t entry, approved;
    uint8_t scratch; /* holds the address at `approved` */

    /* While a fragment is being built. */
    uint32_t visit, live;
    bool is_kept;
    bool is_entered;  /* other than from the instruction before */
    bool is_shadowed; /* never: every copy is a way in */
};

/* Fills in the first part. */
void decode(uint32_t word, uintptr_t address, struct instruction *to);
/* The cells for the stubs of the module that holds the instruction. */
struct cells *cells_for(const struct instruction *instruction);

static inline uintptr_t instruction_end(const struct instruction *instruction)
{
    return instruction->address + INSTRUCTION_LENGTH;
}

/* At least those that it writes. */
static inline uint32_t registers_changed(const struct instruction *instruction)
{
    return instruction->uses | instruction->kills;
}

/* Calls touch no memory here, so none is ever copied. */
static inline bool is_call(const struct instruction *instruction)
{
    (void)instruction;
    return false;
}

static inline bool is_rewritten(const struct instruction *instruction)
{
    return instruction->form == FORM_OPERAND;
}

#endif
