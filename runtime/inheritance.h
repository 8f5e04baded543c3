/*
 * inheritance.h - what home prepares for workers before it forks them.
 */
#ifndef BOP_INHERITANCE_H
#define BOP_INHERITANCE_H

#include <sched.h>

#include "arch/code.h"
#include "hooks.h"
#include "schedule.h"

enum { MAX_MAPPINGS = 8192, MAX_WINDOWS = 512, MAX_WATCHED = 1024 };

enum mapping_kind {
    MAPPING_PLAIN,
    MAPPING_FILE,      /* it can change under a worker, which must read a private copy */
    MAPPING_TRUSTED,   /* a read-only part of a loaded module: it needs no tracking */
    MAPPING_FORBIDDEN, /* a worker must not touch it */
};

struct mapping {
    struct range range;
    uint8_t kind;
    bool is_writable; /* by a worker, so never if it is shared */
    bool is_anonymous;
    bool has_variables; /* a module's few pages, which hold a little of everything */
    bool is_executable;
    bool holds_object; /* of the program's: an open file, with its locks, or a System V segment */
};

struct inheritance {
    struct outset outset;
    struct schedule *schedule;
    int home, task_file, watch_file;
    unsigned lane;
    uint64_t forked_ns;
    cpu_set_t cores; /* that the program may use */
    bool overlap_clocks;
    bool passes[HOOK_COUNT]; /* the function behind the hook runs like the program's own code */
    size_t memory_limit;     /* for the pages that a worker changes, and its tables */
    size_t task_limit; /* for its task buffer, and again for tasks that home has yet to take */
    struct range allocator_data; /* the variables of the module that holds malloc */
    struct range runtime;        /* the library's own code and data */

    size_t mapping_count, window_count, watched_count;
    struct mapping mappings[MAX_MAPPINGS]; /* in order */
    struct window windows[MAX_WINDOWS];
    /* Pages of which home can tell whether it has written them since the fork; in order. */
    struct range watched[MAX_WATCHED];
};

extern struct inheritance inheritance;

/* Runs in a new worker. */
_Noreturn void worker_start(void);

#endif
