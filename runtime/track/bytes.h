/*
 * bytes.h - which bytes of a shared page a segment has read and written.
 *
 * Stubs consult the two planes of marks and set marks for writes. A first read
 * always comes here, and is noted in the page's snapshot.
 */
#ifndef BOP_TRACK_BYTES_H
#define BOP_TRACK_BYTES_H

#include "arch/code.h"

extern bool bytes_allow_blind_release;
/* Pages that home's instances will change, although this worker's do not. */
extern struct range bytes_in_flux;

/* These take an active page's address. */
void bytes_begin(uintptr_t page, bool all_seen, bool all_written);
void bytes_end(uintptr_t page);
void bytes_count_rest_as_read(uintptr_t page);
void bytes_report_reads(uintptr_t page, unsigned flags);
/* Also journals them. Returns whether there were any. */
bool bytes_report_writes(uintptr_t page);
size_t bytes_count_written(uintptr_t page);
/* Whether counting the untouched bytes as read is likely to do no harm. */
bool bytes_can_release(uintptr_t page);
/* Whether it has suspects, and none of them counts as read. */
bool bytes_were_overwritten(uintptr_t page);
/* Whether the segment has been through it from end to end. */
bool bytes_are_spent(uintptr_t page);
/* Whether the page's last bytes, or its first, have been touched. */
bool bytes_reach_edge(uintptr_t page, bool first);

/* These take bytes within one active page. */
void bytes_mark_read(uintptr_t address, size_t size);
void bytes_mark_written(uintptr_t address, size_t size);
/* If `load` will not use the first half of what it reads, counts that as read only for now, and
 * returns true. */
bool bytes_doubt_read(uintptr_t address, struct instruction *load);
/* Before at least that half is overwritten: takes its read back, if the register has lost it. */
void bytes_settle_doubt(uintptr_t address, const struct context *context);

/* The bytes around `address` that are marked alike, or that are like it on no shared page. */
struct stretch bytes_stretch_around(uintptr_t address, bool is_write);
/* Whether the byte is on a shared page, and this segment has not yet touched it. */
bool bytes_is_unread(uintptr_t address);
/* Whether `range` has a suspect that this segment has not yet touched, or not yet written. */
bool bytes_hold_suspect(struct range range, bool unwritten);

#endif
