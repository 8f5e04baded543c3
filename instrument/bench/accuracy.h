/*
 * accuracy.h - how often each policy decides rightly, on recorded and on seeded traces.
 */
#ifndef BOP_ACCURACY_H
#define BOP_ACCURACY_H

#include "comparison.h"

/* Runs the command under `always`, and adds a row for its outcomes if there were any. */
void accuracy_record(struct comparison *recorded, const char *label, const char *const *command);

/* Reports those rows, and rows for seeded traces of alternating phases. */
void accuracy_report(struct bench *bench, const struct comparison *recorded);

#endif
