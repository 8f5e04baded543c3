/*
 * regions.h - the figures for each region.
 */
#ifndef BOP_EXPLAIN_REGIONS_H
#define BOP_EXPLAIN_REGIONS_H

#include "log/log.h"

struct region {
    const char *file;
    unsigned line;
    uint64_t instances;
    double elapsed_ns;            /* in home, with the code between instances */
    double run_ns, run_instances; /* a sample of those that home ran itself */
    double adopted_ns, workers_ns;
    double task_overhead_ns, fork_ns;
};

struct regions {
    struct region *list;
    size_t count;
    struct site *sites;
    size_t site_count;
    bool has_exited; /* if not, instances after the last event went uncounted */
};

struct regions regions_measure(const struct log *log);

/* The region that an event speaks of, or NULL. */
struct region *regions_find(const struct regions *regions, const struct event *event);

/* Whether a task's worker spent its time on stubs, more than on other tracking. */
bool regions_task_is_on_stubs(const struct log *log, const struct event *task);
/* How long a task's work would have taken home. */
double region_task_worth_ns(const struct region *region, const struct log *log,
                            const struct event *task);

/* What the instances would take without speculation, in all and each. */
double region_work_ns(const struct region *region);
double region_instance_ns(const struct region *region);
/* Negative if speculation cost time. */
double region_saved_ns(const struct region *region);

#endif
