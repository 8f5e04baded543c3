/*
 * region.h - what home knows about each region, and its policy's view of it.
 */
#ifndef BOP_HOME_REGION_H
#define BOP_HOME_REGION_H

#include <bop/policy.h>

#include "audit.h"
#include "os.h"

struct bop_site_;

struct region {
    const struct bop_site_ *site;
    uint64_t declined;                    /* instances that the policy has yet to let pass */
    uint64_t instance_ns;                 /* the recent mean, or 0 */
    uint64_t task_ns;                     /* how long a task should take */
    uint64_t take_over_ns, take_overs_ns; /* what one has lately cost home, and all of them */
    uint64_t visit_ns, visit_instances;   /* how long its loop last went on, or 0 */
    uint64_t fork_ns; /* what its last fork cost home, with the page faults that followed */
    uint64_t calm;    /* instances since watched data last changed */
    uint64_t timed, recent_ns, recent_instances;
    struct audit audit;
    bool has_started;
    _Alignas(max_align_t) unsigned char state[BOP_POLICY_MAX_STATE];
};

struct region *region_find(const struct bop_site_ *site);

void region_time(struct region *region, uint64_t elapsed_ns, uint64_t instances);
uint64_t region_task_instances(const struct region *region);
/* Asks the policy. If it declines, sets `declined`. */
bool region_may_speculate(struct region *region, bool needs_fork);
/* Whether it is only ever visited for a moment, so that it can be planned with its neighbour. */
bool region_is_fleeting(const struct region *region);
/* Longer tasks spread the cost of a segment, but only if they are still one segment. */
void region_record(struct region *region, const struct bop_outcome *outcome, bool is_one_segment);

#endif
