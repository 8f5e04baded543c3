/*
 * collect.h - takes in the tasks that workers have claimed, one at a time and in order.
 */
#ifndef BOP_HOME_COLLECT_H
#define BOP_HOME_COLLECT_H

#include "adopt.h"
#include "region.h"
#include "schedule.h"

/* What the workers need before their results will be any good again. */
enum need {
    NEED_NOTHING,
    NEED_CORRECTION,
    NEED_REFRESH, /* a correction may do, but more pages than home knows of are likely to be stale
                   */
    NEED_FORK,
};

extern enum need collect_need;
/* What a new worker's first task has lately cost beyond its work. */
extern uint64_t collect_warm_up_ns;
/* Time that home has spent in the runtime since the policy last heard of it. */
extern uint64_t collect_overhead_ns;

/* Forgets all claims: there is a new team. */
void collect_reset(void);
/* The first instance at which there may be something to adopt. */
uint64_t collect_next_stop(void);
/* Whether a worker will deliver nothing more. */
bool collect_has_stalled(const struct region *region);
/* Voids every claim, and tells the policy if it has not yet heard of the failure. */
void collect_cancel(struct region *region, bool has_stalled);
bool collect_has_task(void);
/* The work that has been adopted since the last marker. */
uint64_t collect_progress_ns(void);

/* The segment that starts at the marker that has just returned, if any. */
const struct segment *collect_at_marker(struct region *region);
/* The segment that follows the one just adopted, if it starts at `joint`. */
const struct segment *collect_following(enum joint joint);
/* Checks the segment that was just returned, and adopts it or learns from it. */
bool collect_try(const struct segment *segment, struct context *context);
/* Retires the task in hand if nothing is left of it. */
void collect_tidy(void);

#endif
