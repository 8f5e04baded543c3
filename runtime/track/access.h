/*
 * access.h - decides how each access to protected memory is tracked.
 */
#ifndef BOP_TRACK_ACCESS_H
#define BOP_TRACK_ACCESS_H

#include "arch/code.h"

/*
 * Each takes the context just before the instruction and leaves the one from
 * which to go on. They return false if the access is not for a worker to make.
 */
bool access_fault(struct context *context, uintptr_t address, bool is_write);
bool access_stub(struct context *context, struct instruction *instruction, bool sampled);

/* Tracked access on the program's behalf. Each does all or nothing. */
bool access_read(void *to, uintptr_t from, size_t size);
bool access_write(uintptr_t to, const void *from, size_t size);
/* A write of what has been read from a file. */
bool access_write_input(uintptr_t to, const void *from, size_t size);
bool access_zero(uintptr_t to, size_t size);
bool access_copy(uintptr_t to, uintptr_t from, size_t size);
/* Returns false if there is no terminator within `size` bytes. */
bool access_read_string(char *to, uintptr_t from, size_t size);

/* Called before the first read of a suspect byte; may end the segment and begin another. */
void worker_meet_suspect(struct context *context);
/* Likewise before the first read of any other byte or page. */
void worker_meet_unread(struct context *context);
/* Called before a write to a page that marks a new phase. */
void worker_meet_phase(void);
/* How long the task in hand has taken so far. */
uint64_t worker_task_ns(void);
/* Called when the program touches memory that the worker does not have. */
void worker_meet_unmapped(uintptr_t address);

#endif
