/*
 * unwritten.h - large data that is read without being copied or compared.
 *
 * Home can ask the kernel whether it has written watched pages since the fork.
 * While the worker has not written them either, a segment only names them.
 */
#ifndef BOP_TRACK_UNWRITTEN_H
#define BOP_TRACK_UNWRITTEN_H

#include "os.h"

void unwritten_start(void);
/* Opens `page` and some neighbours for reading, if it is watched. */
bool unwritten_open(uintptr_t page);
/*
 * Stops relying on the kernel for `range`, before it is written or tracked by
 * value. Returns whether any of it was open; its protection is left as it is.
 */
bool unwritten_exclude(struct range range);
bool unwritten_is_open(uintptr_t page);
void unwritten_report(void);
/* Whether anything has been opened outside a segment since the last closing. */
bool unwritten_was_scouted(void);
/* Closes what has been open for long enough. */
void unwritten_expire(uint32_t task);

#endif
