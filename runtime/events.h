/*
 * events.h - a log of what home and workers do, for `bop explain` and traces.
 *
 * BOP_EVENTS names a file that the command has created, zeroed, at the size that
 * the log may reach. Every process maps it and appends, so the log survives any
 * kind of death. Only the command of the same build reads it.
 */
#ifndef BOP_EVENTS_H
#define BOP_EVENTS_H

#include <stdatomic.h>

#include "os.h"

#define EVENTS_VARIABLE "BOP_EVENTS"

struct context;

struct event_log {
    _Atomic uint64_t used; /* bytes after this header; beyond the file's end once it is full */
};

/* The meaning of `values` and `data` follows each kind. Times are CLOCK_MONOTONIC nanoseconds. */
enum event_kind {
    EVENT_UNFINISHED,
    /* From home. */
    EVENT_REGION,     /* met for the first time: line. Data: the file's name */
    EVENT_FRAME,      /* at that marker. Data: a snapshot */
    EVENT_MAPS,       /* data: the text of /proc/self/maps */
    EVENT_OBSTACLE,   /* data: why no worker can be started */
    EVENT_FORK,       /* duration, bytes of watched pages, whether the kernel can watch pages */
    EVENT_RUN,        /* home ran instances itself, from `instance`: count, start time, declined */
    EVENT_TASK,       /* retired, from `instance`: see enum task_value */
    EVENT_LOSS,       /* a segment failed: enum verdict, work lost, whether from a marker */
    EVENT_DIFFERENCE, /* in the segment of the next loss: address, size, whether watched instead */
    EVENT_CORRECTION, /* pages sent */
    EVENT_BLOCK,      /* holds the next difference: address, size. Data: who allocated it */
    EVENT_THRASHING,  /* home ends the workers for the faults that their fork causes: their cost */
    EVENT_EXIT,
    /* From workers. Data: a snapshot. */
    EVENT_READ,  /* first read of a suspect by this instruction: address */
    EVENT_WRITE, /* likewise a write */
    EVENT_STOP,  /* enum stop_cause, its detail, whether it was a scout that stopped */
    EVENT_STUB,  /* a stub that keeps running on a shared page: address */
    /* From workers, without data. */
    EVENT_TRACKING, /* for a task: time in all tracking, the part of it in stubs, bytes reported */
    EVENT_KINDS,
};

enum task_value {
    TASK_LANE,
    TASK_INSTANCES,
    TASK_BEGAN,
    TASK_ENDED,
    TASK_WORK_NS,     /* in all its segments */
    TASK_ADOPTED_NS,  /* 0 if it was dropped unseen */
    TASK_SPENT_NS,    /* by the worker, with scouting */
    TASK_OVERHEAD_NS, /* in home */
    TASK_TAKEN_OVER,
    EVENT_VALUES,
};

enum stop_cause {
    STOP_SYSTEM_CALL, /* detail: its number */
    STOP_CLOCK,       /* detail: the number of the system call that it amounts to */
    STOP_ACCESS,      /* detail: the address */
    STOP_INSTRUCTION, /* detail: the signal */
    STOP_ALLOCATION,  /* detail: the size */
    STOP_TOO_LARGE,   /* the task, or the worker's memory */
    STOP_TIMEOUT,
};

struct event {
    uint32_t size;         /* with its data, rounded up to 8 bytes */
    _Atomic uint16_t kind; /* set last */
    uint16_t lane;         /* 0 for home, or else one more than the worker's */
    uint32_t pid;          /* of home */
    uint32_t data_size;
    uint64_t time_ns, instance;
    uintptr_t site; /* identifies the region */
    /* Where the process itself is, which differs if the event speaks of an earlier instance. */
    uint64_t own_instance;
    uintptr_t own_site, own_frame;
    uint64_t values[EVENT_VALUES];
    unsigned char data[];
};

enum { SNAPSHOT_REGISTERS = 32, BLOCK_CALLERS = 9 };

/* Enough to unwind from: the registers in DWARF's order, and the stack from its pointer up. */
struct event_snapshot {
    uintptr_t pc, sp;
    uint64_t register_count, registers[SNAPSHOT_REGISTERS];
    unsigned char stack[];
};

/* Empty while there is no log. */
extern struct range events_mapping;
extern uint16_t events_lane;

#define EVENT(kind, ...)                                                                           \
    (events_mapping.end ? events_add(kind, (const uint64_t[EVENT_VALUES]){__VA_ARGS__}, NULL, 0)   \
                        : (void)0)
#define EVENT_AT(context, kind, ...)                                                               \
    (events_mapping.end                                                                            \
         ? events_add_snapshot(kind, (const uint64_t[EVENT_VALUES]){__VA_ARGS__}, context)         \
         : (void)0)

/* These do nothing if there is no log. `values` may be NULL. */
void events_add(enum event_kind kind, const uint64_t *values, const void *data, size_t size);
void events_add_text(enum event_kind kind, uint64_t value, const char *text);
/* Snapshots are large, so only the first few for each instruction and kind have one. */
void events_add_snapshot(enum event_kind kind, const uint64_t *values,
                         const struct context *context);
/*
 * Whether this instance has read a suspect and has yet to write it. A worker that is called back
 * then runs on, once or twice, since it might otherwise never get to see the write.
 */
bool events_await_write(void);
/* Has the next event speak of another instance than the current one. */
void events_about(uint64_t instance, const void *site);

#endif
