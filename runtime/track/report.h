/*
 * report.h - builds a task in a worker's private buffer.
 *
 * Records go to the open segment, and nowhere if there is none.
 */
#ifndef BOP_TRACK_REPORT_H
#define BOP_TRACK_REPORT_H

#include "segment.h"

/* Reads and writes of `ignored` are left out: the kernel changes it at will. */
void report_start(struct range ignored, size_t limit);
void report_begin_task(void);
struct task *report_task(void);
/* Changes with each task, and whenever records are dropped. */
extern uint32_t report_version;

struct segment *report_open(void);
bool report_is_open(void);
/* Returns false, and drops the segment, if it has not all fitted. */
bool report_close(void);
void report_drop(void);

/* Returns the data's offset in the task, or 0 if it is not there in one piece. */
uint32_t report_add(enum record_kind kind, unsigned flags, uintptr_t address, const void *data,
                    size_t size);

static inline void report_word(enum record_kind kind, unsigned flags, uintptr_t address,
                               uint64_t word)
{
    report_add(kind, flags, address, &word, sizeof word);
}

#endif
