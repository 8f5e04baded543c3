#include "gap.h"

#include <errno.h>
#include <malloc.h>
#include <string.h>

#include "hooks.h"
#include "schedule.h"

enum { FIRST_DEPTH = 4, FIRST_BYTES = 32 << 10, SHELF_BYTES = 16 << 20 };

struct gap_cursors gap_cursors;

/* Home trusts only its private copy. */
static struct shelf {
    uint32_t stocked, depth;
} shelves[GAP_CLASSES];
static void *blocks[GAP_CLASSES][GAP_DEPTH];

static void stock(unsigned class)
{
    struct shelf *shelf = &shelves[class];
    int saved = errno;
    if (!shelf->depth)
        shelf->depth = (uint32_t)min(max(FIRST_DEPTH, FIRST_BYTES / class_size(class)), 64);
    while (shelf->stocked - gap_cursors.taken[class] < shelf->depth) {
        void *block = NEXT(malloc)(gap_room(class));
        if (!block)
            break;
        blocks[class][shelf->stocked % GAP_DEPTH] = block;
        schedule->shelves.blocks[class][shelf->stocked++ % GAP_DEPTH] = (uintptr_t)block;
    }
    atomic_store_explicit(&schedule->shelves.stocked[class], shelf->stocked, memory_order_release);
    errno = saved;
}

void *gap_take(size_t size)
{
    if (size > GAP_LARGEST || flow.gap_allocations >= GAP_BUDGET)
        return NULL;
    unsigned class = size_class(size);
    stock(class);
    if (shelves[class].stocked == gap_cursors.taken[class])
        return NULL;
    flow.gap_allocations++;
    void *block = blocks[class][gap_cursors.taken[class]++ % GAP_DEPTH];
    return memset(block, 0, gap_room(class));
}

void gap_publish(void)
{
    for (unsigned class = 0; class < GAP_CLASSES; class ++) {
        for (uint32_t i = gap_cursors.taken[class]; i != shelves[class].stocked; i++)
            schedule->shelves.blocks[class][i % GAP_DEPTH] =
                (uintptr_t)blocks[class][i % GAP_DEPTH];
        schedule->shelves.stocked[class] = shelves[class].stocked;
    }
}

bool gap_restock(void)
{
    if (!schedule->shelves.any_short)
        return false;
    schedule->shelves.any_short = false;
    for (unsigned class = 0; class < GAP_CLASSES; class ++) {
        struct shelf *shelf = &shelves[class];
        if (!atomic_exchange(&schedule->shelves.is_short[class], false))
            continue;
        if (shelf->depth <= GAP_DEPTH / 4 && shelf->depth * class_size(class) < SHELF_BYTES)
            shelf->depth *= 2;
        stock(class);
    }
    return true;
}
