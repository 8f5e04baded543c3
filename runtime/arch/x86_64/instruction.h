/*
 * instruction.h - a decoded instruction, and what has been built for it.
 */
#ifndef BOP_X86_64_INSTRUCTION_H
#define BOP_X86_64_INSTRUCTION_H

#include "arch/code.h"
#include "code/profile.h"

enum { LONGEST_INSTRUCTION = 15, JUMP_LENGTH = 5, NO_REGISTER = 0xff };

/* A set of registers: a bit for each integer register, and the status flags above them. */
enum { LIVE_REGISTERS = 0xffff, LIVE_FLAGS = 0x8d5 << 16, LIVE_ALL = LIVE_REGISTERS | LIVE_FLAGS };

/* Where control goes next. */
enum transfer {
    GOES_ON,
    JUMPS,
    BRANCHES,
    CALLS,
    JUMPS_INDIRECTLY,
    CALLS_INDIRECTLY,
    RETURNS,
    IMMOVABLE, /* it only works where it is */
};

/* How its accesses to memory can be redirected. */
enum form {
    FORM_NONE,
    FORM_OPERAND, /* by rewriting its one operand */
    FORM_MASKED,  /* likewise, but a mask register picks the elements */
    /* The rest are emulated. */
    FORM_PUSH,
    FORM_POP,
    FORM_LEAVE,
    FORM_CALL,
    FORM_RETURN,
    FORM_COPY,
    FORM_FILL,
};

/* What it does with the one vector register that it names. */
enum move { OTHER_MOVE, LOADS_VECTOR, LOADS_UNUSED_HALF, STORES_VECTOR, REPLACES_LOW_HALF };

enum encoding { ENCODING_LEGACY, ENCODING_VEX2, ENCODING_VEX3, ENCODING_EVEX };

struct fragment;

struct instruction {
    uintptr_t address;
    uintptr_t target; /* of a direct transfer or an operand relative to the instruction */
    int32_t displacement, immediate;
    uint32_t uses, kills;
    uint16_t data_registers; /* those that it touches other than to form an address */
    uint32_t vectors;        /* the vector registers that it touches */
    uint8_t bytes[LONGEST_INSTRUCTION], length;
    uint8_t transfer, form, encoding, move;
    uint8_t condition; /* of a branch */
    uint8_t reg;       /* that it pushes, pops, calls or loads */
    bool has_operand, is_relative, in_fs, reads, writes, repeats, is_padding, uses_high_byte;
    bool changes_flags;
    bool only_compares; /* registers or constants, so that it can be done again */
    uint8_t size, element_size, mask;
    uint8_t base, index, scale;
    /* Offsets: of what follows the legacy prefixes, and of the operand's first and last bytes. */
    uint8_t opcode_at, modrm_at, operand_end;

    int stub;         /* its number, or 0 if it has never had one */
    bool is_diverted; /* copies of it go through a stub */
    bool is_patched;
    struct profile profile;
    /* Its latest copy. */
    struct fragment *fragment;
    uintptr_t entry, approved;

    /* While a fragment is being built. */
    uint32_t visit, live;
    bool is_kept;
    bool is_entered;  /* other than from the instruction before */
    bool is_shadowed; /* its copy is right only when reached from a comparison before it */
};

/* Fills in the first part. Returns false if the bytes are no instruction. */
bool decode(const uint8_t *bytes, size_t available, uintptr_t address, struct instruction *to);
/* Reads code as the program has it, whatever patches lie over it. */
void text_read(void *to, uintptr_t address, size_t size);
/* If the context is about to run a patched instruction, moves it to that instruction's copy. */
void text_bypass(struct context *context);
/* The address of its memory operand. */
uintptr_t operand_address(const struct instruction *instruction, const struct context *context);

static inline uintptr_t instruction_end(const struct instruction *instruction)
{
    return instruction->address + instruction->length;
}

/* At least those that it writes. */
static inline uint32_t registers_changed(const struct instruction *instruction)
{
    return instruction->data_registers;
}

static inline bool is_call(const struct instruction *instruction)
{
    return instruction->transfer == CALLS || instruction->transfer == CALLS_INDIRECTLY;
}

static inline bool is_rewritten(const struct instruction *instruction)
{
    return instruction->form == FORM_OPERAND || instruction->form == FORM_MASKED;
}

#endif
