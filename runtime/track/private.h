/*
 * private.h - a worker's own memory.
 *
 * It lies at a random address far from all else, with unused space between its
 * parts, so that a program that runs wild on stale data does not find it.
 */
#ifndef BOP_TRACK_PRIVATE_H
#define BOP_TRACK_PRIVATE_H

#include "os.h"

bool private_start(void);
/* Zeroed address space that costs nothing until it is touched. */
void *private_reserve(size_t size);
/* Zeroed memory that is never freed. */
void *private_allocate(size_t size);

/* Roughly how much memory the worker has come to hold that home does not share. */
extern size_t private_footprint;
/* Roughly how much time has gone to tracking. */
extern uint64_t private_overhead_ns;
/* The part of that which stubs took. */
extern uint64_t private_stub_ns;

/* Ends the worker's part: home needs a new fork to go on speculating. */
_Noreturn void worker_give_up(void);

#endif
