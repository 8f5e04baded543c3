/*
 * layout.h - the addresses that the runtime keeps for itself.
 *
 * Linux hands them out last, if at all. They are mapped as they are needed, never over anything
 * that is there, and speculation ends if the program comes to have any of the rest.
 */
#ifndef BOP_LAYOUT_H
#define BOP_LAYOUT_H

#include "os.h"

/*
 * Each worker has a plot, which is an arena for heap blocks and then an area for the mappings that
 * it makes on the program's behalf. They lie low, to leave the program's space in one piece, and
 * start at an address that nobody is likely to choose.
 */
#define PLOTS_BASE ((uintptr_t)0x13700000000)
#define ARENA_SIZE (16 * GIB)
#define PLOT_SIZE (2 * ARENA_SIZE)

/* A worker's own tables, somewhere in this range. Home has nothing here. */
#define PRIVATE_RANGE ((struct range){0x300000000000, 0x400000000000})

static inline uintptr_t plot_start(size_t lane)
{
    return PLOTS_BASE + lane * PLOT_SIZE;
}

static inline struct range plot_guesses(size_t lane)
{
    return (struct range){plot_start(lane) + ARENA_SIZE, plot_start(lane + 1)};
}

#endif
