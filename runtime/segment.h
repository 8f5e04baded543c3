/*
 * segment.h - what a worker tells home.
 *
 * A segment states a fact: from these registers, having read these bytes, the
 * program reaches those registers and writes those bytes. It holds no system
 * call. A task is the segments of a run of consecutive instances, in order.
 *
 * In memory: a task header, then each segment's header followed by its records.
 */
#ifndef BOP_SEGMENT_H
#define BOP_SEGMENT_H

#include "flow.h"

enum { TASK_LIMIT = 64 << 20 };

struct task {
    uint64_t serial; /* of the claim that it answers */
    uint64_t size;
};

/* A place where one segment can end and the next begin. */
enum joint {
    AT_MARKER,  /* as a start: a begin marker has just returned */
    AT_CUT,     /* between two instructions */
    AT_SYSCALL, /* around a system call that home makes */
    AT_CALL,    /* around a library call that home makes */
};

struct segment {
    uint32_t size;      /* with its records */
    uint8_t start, end; /* each an enum joint */
    uint16_t hook;      /* the function that is called, if it ends AT_CALL */
    uint64_t instance;  /* in which it starts */
    /* All that is live at the start, unless it follows on from the segment before. */
    struct entry entry;
    struct flow flow;    /* at the end */
    uintptr_t placement; /* where to put a mapping, if it ends before mmap */
    uint64_t work_ns;    /* about how long it would take home */
};

enum record_kind {
    RECORD_READ,       /* the data was read at the address */
    RECORD_READ_AGAIN, /* likewise; holds the offset in the task of an earlier copy */
    RECORD_UNWRITTEN,  /* holds the end of pages that were read as they were at the fork */
    RECORD_WRITE,
    RECORD_SPAN,     /* blocks were allocated: a struct span_change */
    RECORD_FREE,     /* holds older blocks that were freed */
    RECORD_CPU_TIME, /* holds the latest reading of the process's user time */
    RECORD_CONTEXT,  /* the registers at the end */
};

/* How a read came to be recorded. Home learns from these; safety does not rest on them. */
enum {
    READ_BLIND = 1,     /* a shared page was opened without knowing what differs in it */
    READ_SUSPECTED = 2, /* the worker knew of suspects in the page */
    READ_GUESSED = 4,   /* nothing that home could tell the worker would put it right */
    READ_SCOUTED = 8,   /* the last change to the page was made by a scout */
};

struct record {
    uintptr_t address;
    uint32_t size;
    uint16_t kind, flags;
    unsigned char data[];
};

static inline const struct record *record_after(const struct record *record)
{
    return (const struct record *)(record->data + round_up(record->size, sizeof(uint64_t)));
}

static inline uint64_t record_word(const struct record *record)
{
    return *(const uint64_t *)record->data;
}

static inline const struct segment *segment_after(const struct segment *segment)
{
    return (const struct segment *)((const char *)segment + segment->size);
}

#define FOR_EACH_RECORD(record, segment)                                                           \
    for (const struct record *(record) = (const struct record *)((segment) + 1);                   \
         (const void *)(record) < (const void *)segment_after(segment);                            \
         (record) = record_after(record))

#endif
