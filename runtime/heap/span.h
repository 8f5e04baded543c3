/*
 * span.h - home's record of the blocks that workers have allocated.
 *
 * Each worker's arena is cut into units. A span is one unit of equal small
 * blocks, or a run of units that is one large block. Home never allocates from
 * them: it learns of blocks by adopting a segment, frees them, and offers
 * spans back to their worker when they are empty or sparse.
 */
#ifndef BOP_HEAP_SPAN_H
#define BOP_HEAP_SPAN_H

#include "layout.h"

#define UNIT (64 * KIB)
/* An arena starts with its table. */
#define SPAN_TABLE_SIZE (256 * MIB)
#define ARENA_UNITS ((ARENA_SIZE - SPAN_TABLE_SIZE) / UNIT)

enum { SPAN_WORDS = UNIT / 16 / 64, MAX_EMPTY_OFFERS = 4096, MAX_SPARSE_OFFERS = 16 };

struct span {
    uint32_t block_size; /* 0 if free; SPAN_TAIL in the rest of a large block */
    uint32_t live, resident;
    bool is_lent; /* its worker is filling its holes */
    uint64_t blocks[SPAN_WORDS];
};

enum { SPAN_TAIL = 1, LARGEST_SMALL = 16 << 10 };

/* What a segment did to one span. */
struct span_change {
    uint32_t block_size, resident;
    bool fills_holes, gives_back;
    uint64_t allocated[SPAN_WORDS];
    uint64_t avoided[SPAN_WORDS]; /* with `fills_holes`: the blocks that it left alone */
};

/* Two queues from home to a worker. */
struct span_offers {
    _Atomic uint32_t empty_made, empty_taken, sparse_made, sparse_taken;
    struct empty_offer {
        uint32_t unit, count;
    } empty[MAX_EMPTY_OFFERS];
    struct sparse_offer {
        uint32_t unit, block_size;
        uint64_t blocks[SPAN_WORDS];
    } sparse[MAX_SPARSE_OFFERS];
};

static inline size_t span_units(size_t block_size)
{
    return (block_size + UNIT - 1) / UNIT;
}

static inline uintptr_t unit_address(unsigned arena, size_t unit)
{
    return plot_start(arena) + SPAN_TABLE_SIZE + unit * UNIT;
}

static inline struct span *span_table(unsigned arena)
{
    return (struct span *)plot_start(arena);
}

/* How many of an arena's units home has mapped. */
size_t span_extent(unsigned arena);
bool span_owns(uintptr_t address);
/* Whether home's heap is as the change assumes. Maps the span if need be. */
bool span_check(uintptr_t address, const struct span_change *change);
void span_apply(uintptr_t address, const struct span_change *change);
/* Hands a span back to its worker, since the change will never be applied. */
void span_discard(uintptr_t address, const struct span_change *change);
/* Before a fork: no span is lent to the new workers. */
void span_recall_all(void);

size_t span_block_size(uintptr_t block);
void span_free(uintptr_t block);

#endif
