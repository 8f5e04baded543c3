/*
 * adopt.h - validates a segment and makes it home's.
 *
 * This is all that stands between a worker's guesses and the program's state.
 * Signals must be held from the check to the end of the adoption.
 */
#ifndef BOP_HOME_ADOPT_H
#define BOP_HOME_ADOPT_H

#include "segment.h"
#include "verdict.h"

/*
 * `context` must be at a joint of the kind that the segment starts at. Unless
 * that is a marker, home must have just adopted the segment before.
 */
enum verdict adopt_check(const struct task *task, const struct segment *segment,
                         const struct context *context);
void adopt(const struct segment *segment, struct context *context);
/* Call it for each segment that will never be adopted. */
void adopt_discard(const struct segment *segment);

/* The bytes that a record says were read, or NULL if it is no read. */
const unsigned char *adopt_bytes_read(const struct task *task, const struct record *record,
                                      size_t *size);

#endif
