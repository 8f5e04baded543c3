/*
 * schedule.h - the memory that home and its workers share.
 *
 * Everything here is advice: a wrong value wastes time and no more. Segments
 * travel separately, through a file that workers cannot map.
 */
#ifndef BOP_SCHEDULE_H
#define BOP_SCHEDULE_H

#include <signal.h>
#include <stdatomic.h>

#include "heap/gap.h"
#include "heap/span.h"
#include "segment.h"

#define OWN_LINE _Alignas(128)
#define SIGNAL_KICK SIGUSR1

enum {
    MAX_CLAIMS = 128,
    MAX_LORE_PAGES = 256,
    MAX_WARY_SITES = 64,
    PIPE_WINDOW = 1 << 20,
};

/* A worker's undertaking to run the instances in [start, end). */
struct claim {
    uint64_t start, end;
    uint32_t epoch;
    _Atomic uint32_t done;
    _Atomic uint64_t began_ns; /* 0 while the worker is still on its way there */
    uint64_t ended_ns;
    uint64_t spent_ns;     /* since its last task, not counting sleep */
    uint32_t offset, size; /* of the task, in the worker's part of the file */
};

enum worker_state {
    WORKER_STARTING,
    WORKER_RUNNING,
    WORKER_STUCK,  /* only a new fork gets it any further */
    WORKER_BROKEN, /* it could not be confined, and another would fare no better */
};

/* One worker's part. Claims are numbered; claim n is in claims[n % MAX_CLAIMS]. */
struct lane {
    OWN_LINE _Atomic uint32_t state;
    _Atomic bool outdated;   /* it met memory that home may have mapped since the fork */
    _Atomic bool is_blocked; /* it waits, perhaps for home to retire one of its claims */
    _Atomic uint64_t claimed;
    _Atomic uint64_t position;
    _Atomic uint64_t phase_at;    /* the instance at which it waits for a new phase, or 0 */
    _Atomic uint32_t phase_epoch; /* in which it said so */

    OWN_LINE _Atomic uint64_t retired; /* home is done with claims below this one */
    _Atomic uint64_t wanted;           /* home wants claims below this one as they stand */
    _Atomic bool home_sleeps;

    struct claim claims[MAX_CLAIMS];
    struct span_offers offers;
};

/* A page that has differed between home and a worker. */
struct lore_page {
    uintptr_t address;
    bool marks_phase;             /* a scout that changes it gets it wrong */
    uint64_t suspects[PAGE / 64]; /* bytes that instances are known to change */
};

struct lore {
    uint32_t count;
    bool no_blind_release;
    struct lore_page pages[MAX_LORE_PAGES];
};

struct tactics {
    uintptr_t doomed_at; /* an instruction after which an instance is not worth finishing */
    bool keeps_halves;   /* a worker that is taken over should keep what it has written so far */
};

struct page_copy {
    uintptr_t address;
    unsigned char bytes[PAGE];
};

/*
 * Home just after a begin marker. Workers may be sent there when home is further on, and a
 * compiler may advance the loop's counter even before the body, so the frame's ends come too.
 */
struct outset {
    struct context context;
    struct flow flow;
    struct page_copy frame[2];
};

/* Home's state at the start of an instance, as far as workers are likely to have it wrong. */
struct correction {
    struct outset outset;
    struct gap_cursors cursors;
    int64_t offsets[MAX_FILES]; /* of the files in `files_read`; negative if unknown */
    uint32_t page_count;
    struct page_copy pages[MAX_LORE_PAGES];
};

/* What a pipe held when home began an instance. `version` is odd while it changes. */
struct pipe_window {
    _Atomic int32_t wanted_fd;  /* one more than the descriptor, or 0 */
    _Atomic int32_t refused_fd; /* likewise: it is no pipe */
    _Atomic uint32_t version;
    int32_t fd;
    uint32_t size;
    bool is_all; /* nothing more will come */
    uint64_t instance;
    unsigned char bytes[PIPE_WINDOW];
};

struct schedule {
    /* Written by home at every marker. */
    OWN_LINE _Atomic uint64_t position;

    /* Written by home now and then. */
    OWN_LINE _Atomic uint32_t epoch; /* a new one voids all claims */
    _Atomic uint32_t corrected;      /* the last epoch that has a correction */
    _Atomic uint32_t lore_version;
    OWN_LINE _Atomic uint64_t limit; /* no claim starts at or after this instance */
    _Atomic uint64_t task_instances, instance_ns;
    _Atomic uint64_t horizon;     /* where a new phase is likely to begin, or 0 */
    _Atomic bool needs_slack;     /* take-overs are proving costly */
    _Atomic uint64_t position_ns; /* when home last began an instance, roughly */
    _Atomic uint64_t passed;      /* instances in retired claims */
    _Atomic uint64_t user_ns, system_ns;
    _Atomic int32_t home_cpu;
    _Atomic uint32_t news; /* changes whenever a waiting worker should look again */

    /* Written by workers. */
    OWN_LINE _Atomic uint32_t requests; /* changes whenever home should look at the lanes */
    OWN_LINE _Atomic uint64_t frontier, claimed;
    _Atomic uint32_t sleepers;
    _Atomic uint64_t files_read[MAX_FILES / 64];
    /* Instructions that have read pages with suspects, and may go on to others like them. */
    uintptr_t wary_sites[MAX_WARY_SITES];

    unsigned lane_count;
    struct gap_shelves shelves;
    struct tactics tactics;
    struct lore lore;
    struct correction correction;
    struct pipe_window pipe;
    struct lane lanes[];
};

/* NULL while there are no workers, and in every child that the program forks. */
extern struct schedule *schedule;

#endif
