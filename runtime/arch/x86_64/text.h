/*
 * text.h - reads and patches a worker's private copy of the program's code.
 */
#ifndef BOP_X86_64_TEXT_H
#define BOP_X86_64_TEXT_H

#include "instruction.h"

struct module {
    struct window window;
    uint8_t *next; /* free room for fragments, once the window is open */
};

extern void *(*text_allocate)(size_t);

/* The module whose code holds `address`, with its window open; or NULL. */
struct module *text_module(uintptr_t address);
/* Whether `address` is in any window. */
bool text_is_generated(uintptr_t address);
/* The instruction that the program has at `address`, whatever patches lie over it; or NULL. */
struct instruction *text_fetch(uintptr_t address);
/* Brackets a series of fetches, to share the cost of calling the decoder. */
void text_begin_decoding(void);
void text_end_decoding(void);

/* The instruction whose patch covers `address`, or NULL. */
struct instruction *text_patch_over(uintptr_t address);
/* Overwrites the instruction with a jump, if there is room. Its entry must then be set. */
void text_patch(struct instruction *instruction);
void text_unpatch(struct instruction *instruction);
void text_set_entry(struct instruction *instruction, uintptr_t entry);
/* If the context is about to run a patched instruction, moves it to that instruction's copy. */
void text_bypass(struct context *context);

#endif
