/*
 * origins.h - who allocated each heap block, for the log of events.
 *
 * Blocks are too many to log, so home keeps their origins in a cache and logs those that differ.
 */
#ifndef BOP_ORIGINS_H
#define BOP_ORIGINS_H

#include "os.h"

/* Until this is called, the others do nothing. */
void origins_start(void);
/* Call it after changing the allocator's hooks. */
void origins_follow_allocator(void);
void origins_log_block_at(uintptr_t address);

#endif
