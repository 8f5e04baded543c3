/*
 * memory.h - how much memory workers may take, and what a fork costs home.
 *
 * After a fork every resident page faults at its first write, even once the
 * workers are gone.
 */
#ifndef BOP_HOME_MEMORY_H
#define BOP_HOME_MEMORY_H

#include "os.h"

/* Beyond what it shares with home, for each of this many workers. */
size_t memory_for_each(unsigned workers);

/* Whether a fork would count against what the program may still allocate. */
bool memory_is_strictly_counted(void);

void memory_note_fork(void);
/* About how long home has spent on those faults since it was last asked. */
uint64_t memory_copying_ns(void);
/*
 * If home has lately done little else, about how long all of them will take; or else 0. Workers
 * that are busy well after their fork are taken to be worth it.
 */
uint64_t memory_thrashing_ns(bool workers_are_idle);

#endif
