/*
 * text.h - reads and overwrites a worker's private copy of the program's code.
 */
#ifndef BOP_CODE_TEXT_H
#define BOP_CODE_TEXT_H

#include "instruction.h"

enum { MAX_STUBS = 8000 };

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
/* Where the instruction at `address` is kept, or is to be. */
struct instruction **text_slot(uintptr_t address);
bool text_overwrite(uintptr_t address, const void *bytes, size_t size);

/* Code that has been written may run only after this. */
static inline void text_publish(void *start, void *end)
{
    __builtin___clear_cache(start, end);
}

/* The cells that stubs use are at negative offsets from here. */
extern unsigned char *cell_base;

static inline uintptr_t *cell(int offset)
{
    return (uintptr_t *)(cell_base + offset);
}

static inline int counter_offset(int stub)
{
    return CELL_COUNTERS - stub * (int)sizeof(int32_t);
}

static inline int32_t *counter(int stub)
{
    return (int32_t *)(cell_base + counter_offset(stub));
}

#endif
