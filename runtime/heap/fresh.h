/*
 * fresh.h - the allocator that instances use in a worker.
 *
 * Blocks come from spans that are free in home, so their memory is no
 * dependence and is not tracked. When a segment ends, spans that still hold
 * blocks are copied to home and become ordinary memory; the rest are reused.
 */
#ifndef BOP_HEAP_FRESH_H
#define BOP_HEAP_FRESH_H

#include "os.h"

/* Before memory is protected. */
void fresh_start(unsigned arena);

/* Each returns 0 if only home can tell what the program would get. */
uintptr_t fresh_allocate(size_t size);
uintptr_t fresh_allocate_zeroed(size_t size);
uintptr_t fresh_allocate_aligned(size_t alignment, size_t size);
size_t fresh_block_size(uintptr_t block);

/* Any block: home frees those that are older than the segment. */
void fresh_free(uintptr_t block);
/* Reports what the segment has allocated and freed, or forgets it if none is open. */
void fresh_settle(void);
/* About how many pages that would send. */
size_t fresh_pages_in_use(void);

#endif
