/*
 * code.h - a worker's view of the program's instructions.
 *
 * An instruction that touches a shared page is redirected to a stub, which
 * checks the page's marks and makes the access on its alias. Whatever has no
 * stub still faults, so gaps here cost speed and not safety.
 */
#ifndef BOP_ARCH_CODE_H
#define BOP_ARCH_CODE_H

#include "arch.h"

/*
 * A shared page's bytes are at an alias, and two planes of marks lie at fixed
 * distances from that. A stub goes ahead by itself when the marks allow it.
 */
enum {
    SEEN_PLANE = 128 << 20,    /* MARKED once read or written */
    WRITTEN_PLANE = 256 << 20, /* MARKED once written, ARMED if a stub may mark it */
    ARMED = 0x01,
    MARKED = 0xff,
    /* A stub asks for attention once in this many runs. */
    SAMPLE_PERIOD = 509,
};

/* A table with a word for each page: the distance to its alias if it is shared, or else 0. */
#define ALIAS_TABLE_SIZE (ADDRESS_LIMIT / PAGE * sizeof(uintptr_t))
/* This much memory before the table belongs to the stubs. */
#define ALIAS_TABLE_PREFIX (64 * KIB)

/* A module's code, and room near it for stubs. */
struct window {
    struct range code, room;
    int32_t offset;
    uintptr_t unwind_table; /* or 0 */
};

/* In home, so that the program can never map anything where a worker keeps stubs. */
bool code_reserve(struct range code, struct window *window);

/* `allocate` returns zeroed memory that is never freed. */
bool code_start(uintptr_t *alias_table, const struct window *windows, size_t window_count,
                void *(*allocate)(size_t));
/* An address inside the library that decodes instructions. */
uintptr_t code_decoder(void);
/* Whether that library is running. */
bool code_is_decoding(void);

/* Whether a page is free of instructions that do not trap, but that a segment could not record. */
bool code_is_harmless(uintptr_t page);

/* Patched code may be concealed, so that it can only be run. These return whether it was. */

/* Copies a page of it as the program has it. */
bool code_copy_concealed(void *to, uintptr_t page);
/* Takes the patches off the page for good, and lets it be read. */
bool code_reveal(uintptr_t address);

struct instruction;

/* What an instruction is about to do with its memory operand. */
struct access {
    uintptr_t address;
    uint64_t bytes; /* a bit for each byte that it touches, from the address on */
    bool reads, writes;
    uint8_t checked; /* how many marks its stub looks at, where a mask can leave some untouched */
};

enum place {
    PLACE_EXACT,   /* the context is now the program's, before an instruction */
    PLACE_IN_STUB, /* likewise, but the stub may have marked bytes that it has not written */
    PLACE_UNKNOWN, /* the context is no state of the program's */
};

/* Turns a context that was interrupted anywhere into the program's own. */
enum place code_locate(struct context *context);
/* If the program has jumped into the middle of a patch, sends it the right way. */
bool code_rescue(struct context *context);
/* Makes every stub ask for attention at its next run. */
void code_interrupt(void);

/* The program has moved on to another page, where stubs may no longer be needed. */
void code_note_new_page(void);
/* For a profiling tick that finds the program at `pc`. Returns whether that is in a stub. */
bool code_tick(uintptr_t pc);

/* The instruction at `address`, or NULL if no stub can stand in for it. */
struct instruction *code_fetch(uintptr_t address);
/* The instruction whose stub has entered the gate. `sampled` tells if it was due to anyway. */
struct instruction *code_caller(int stub, struct context *context, bool *sampled);
/* Gives an instruction that has faulted at `address` a stub, and has the program use it. */
bool code_divert(struct instruction *instruction, const struct context *context, uintptr_t address);
/* How many instructions have been copied so far. */
extern uint64_t code_copied;
/* What a sampled stub has met. */
enum sample {
    SAMPLE_IDLE,    /* a page that is not shared */
    SAMPLE_PASSING, /* a shared page that the program will probably move on from */
    SAMPLE_STUCK,   /* one that it keeps coming back to */
};

/* Returns whether the stub is to be left. */
bool code_sample(struct instruction *instruction, enum sample sample);

/* Bytes for which accesses of one kind need no more marks, and the distance to their alias or 0. */
struct stretch {
    struct range range;
    uintptr_t distance;
};

bool code_has_memo(const struct instruction *instruction);
/* Lets the stub, which has a memo, go ahead unchecked within the stretch. */
void code_remember(struct instruction *instruction, struct stretch stretch);
/* Takes all that back. It must come before any mark is cleared. */
void code_forget(void);

/* Returns false for an instruction that has to be emulated instead. */
bool code_access(const struct instruction *instruction, const struct context *context,
                 struct access *access);
/* Goes on in the stub, making the access at `address` with no further check. */
void code_proceed(const struct instruction *instruction, struct context *context,
                  uintptr_t address);

enum { HALF_VECTOR = 8 };

/*
 * Whether the instruction loads a vector whose first half is then of no consequence: on every path
 * it is replaced, or stored where it came from, before anything else is done with it.
 */
bool code_loads_unused_half(struct instruction *instruction);
/* Whether the register that such an instruction loads now begins with these bytes. */
bool code_holds_half(const struct instruction *load, const struct context *context,
                     const void *half);

struct memory {
    memory_reader *read;
    memory_writer *write;
};

/* Returns the bytes that emulating the instruction would read. */
struct range code_emulation_source(const struct instruction *instruction,
                                   const struct context *context);
/* Returns the first address that it would write, or 0. */
uintptr_t code_emulation_target(const struct instruction *instruction,
                                const struct context *context);
/* Performs the instruction, or the next part of a string instruction. */
bool code_emulate(struct instruction *instruction, struct context *context,
                  const struct memory *memory);
/* Passes over an instruction that cannot run, as if it had loaded zero. */
bool code_skip(struct context *context);

#endif
