/*
 * journal.h - the old contents of all that a worker has overwritten, so that it
 * can go back to an earlier instance.
 */
#ifndef BOP_TRACK_JOURNAL_H
#define BOP_TRACK_JOURNAL_H

#include "os.h"

/* A point in the journal. */
typedef uint64_t journal_mark;

/* `size` is at most a page. */
void journal_note(uintptr_t address, const void *old, size_t size);
journal_mark journal_now(void);
/* Gives `restore` each note since `mark`, the latest first, and drops them. */
void journal_undo(journal_mark mark, void (*restore)(uintptr_t, const void *, size_t));
void journal_forget_before(journal_mark mark);

#endif
