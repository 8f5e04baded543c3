/*
 * gap.h - blocks for the code between regions.
 *
 * Home and every scout run that code, and must get the same addresses although
 * a scout skips bodies. So home takes blocks from the program's allocator ahead
 * of time and shelves them by size, and each process takes them in that order.
 * They are zeroed, so that even bytes that nobody has set agree.
 */
#ifndef BOP_HEAP_GAP_H
#define BOP_HEAP_GAP_H

#include "classes.h"

enum {
    GAP_LARGEST = 4 << 20,
    GAP_CLASSES = 68,
    GAP_DEPTH = 2048,
    /* After this many blocks, a gap is a sequential phase that no scout need follow. */
    GAP_BUDGET = 1024,
};

/* How many blocks of each class have been taken. */
struct gap_cursors {
    uint32_t taken[GAP_CLASSES];
};

struct gap_shelves {
    _Atomic uint32_t stocked[GAP_CLASSES];
    _Atomic bool is_short[GAP_CLASSES];
    _Atomic bool any_short;
    uintptr_t blocks[GAP_CLASSES][GAP_DEPTH];
};

extern struct gap_cursors gap_cursors;

/* String functions read past the end of a block, and further past the end of a long one. */
static inline size_t gap_room(unsigned class)
{
    return class_size(class) + (class_size(class) <= 128 ? 64 : 256);
}

/* In home. Returns NULL if the block should come from the program's allocator instead. */
void *gap_take(size_t size);
/* Shows new workers what is on the shelves. */
void gap_publish(void);
/* Stocks more of what a scout has run out of. Returns whether it had. */
bool gap_restock(void);

#endif
