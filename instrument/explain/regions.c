/*
 * regions.c - home logs nothing for most instances. So the time and the instances between two of
 * its events are put down to the region that it was in at the first.
 */
#include "regions.h"
#include "support/text.h"

#include <math.h>
#include <string.h>

/* Stubs that cost less than this part of a task's work are incidental. */
enum { STUB_SHARE = 50 };

/* Several processes, and several copies of an inlined function, can make one region. */
struct site {
    uint32_t pid;
    uintptr_t address;
    size_t region;
};

/* A child of the program has its parent's regions, and does not announce them. */
static struct region *find(const struct regions *regions, uint32_t pid, uintptr_t address)
{
    const struct site *found = NULL;
    for (size_t i = 0; i < regions->site_count; i++)
        if (regions->sites[i].address == address && (!found || regions->sites[i].pid == pid))
            found = &regions->sites[i];
    return found ? &regions->list[found->region] : NULL;
}

struct region *regions_find(const struct regions *regions, const struct event *event)
{
    return find(regions, event->pid, event->site);
}

static void add_site(struct regions *regions, const struct event *event)
{
    struct region region = {.file = log_text(event), .line = (unsigned)event->values[0]};
    size_t at = 0;
    while (at < regions->count && (regions->list[at].line != region.line ||
                                   strcmp(regions->list[at].file, region.file) != 0))
        at++;
    if (at == regions->count)
        APPEND(regions->list, regions->count, region);
    APPEND(regions->sites, regions->site_count, (struct site){event->pid, event->site, at});
}

static void add_interval(struct regions *regions, const struct event *from, const struct event *to)
{
    struct region *region = find(regions, from->pid, from->own_site);
    struct region *next = find(regions, to->pid, to->own_site);
    /* The count starts again after exec. */
    bool is_new_program = to->own_instance < from->own_instance;
    uint64_t begun = is_new_program ? 1 : to->own_instance - from->own_instance;
    if (next && begun)
        next->instances++;
    if (!region || is_new_program)
        return;
    double elapsed_ns = (double)excess(to->time_ns, from->time_ns);
    /* After its last instance the program goes on to other things. */
    if ((next != region || to->own_frame == 0) && region->instances > 2)
        elapsed_ns = fmin(elapsed_ns, 2 * region_instance_ns(region) * (double)(begun + 1));
    region->elapsed_ns += elapsed_ns;
    region->instances += excess(begun, 1);
}

bool regions_task_is_on_stubs(const struct log *log, const struct event *task)
{
    const struct event *tracking = log_note(log, task, EVENT_TRACKING);
    return tracking && 2 * tracking->values[1] > tracking->values[0] &&
           tracking->values[1] > task->values[TASK_WORK_NS] / STUB_SHARE;
}

/* A worker cannot time its stubs, and takes part of what they cost for work. */
double region_task_worth_ns(const struct region *region, const struct log *log,
                            const struct event *task)
{
    double work_ns = (double)task->values[TASK_WORK_NS];
    if (!region->run_instances || !regions_task_is_on_stubs(log, task))
        return work_ns;
    return fmin(work_ns,
                (double)task->values[TASK_INSTANCES] * region->run_ns / region->run_instances);
}

static void add_costs(struct region *region, const struct log *log, const struct event *event)
{
    if (event->kind == EVENT_FORK)
        region->fork_ns += (double)event->values[0];
    if (event->kind == EVENT_TASK) {
        region->adopted_ns +=
            fmin((double)event->values[TASK_ADOPTED_NS], region_task_worth_ns(region, log, event));
        region->workers_ns += (double)event->values[TASK_SPENT_NS];
        region->task_overhead_ns += (double)event->values[TASK_OVERHEAD_NS];
    }
}

/* A run that ends outside the region includes whatever the program did next. */
static void add_run(struct region *region, const struct event *run)
{
    if (region && run->own_site == run->site && run->own_frame) {
        region->run_ns += (double)excess(run->time_ns, run->values[1]);
        region->run_instances += (double)run->values[0];
    }
}

struct regions regions_measure(const struct log *log)
{
    struct regions regions = {0};
    for (size_t i = 0; i < log->count; i++) {
        const struct event *event = log->events[i];
        if (event->kind == EVENT_REGION)
            add_site(&regions, event);
        else if (event->kind == EVENT_RUN)
            add_run(regions_find(&regions, event), event);
    }

    const struct event **latest = NULL; /* of each process */
    size_t process_count = 0;
    for (size_t i = 0; i < log->count; i++) {
        const struct event *event = log->events[i];
        struct region *region = regions_find(&regions, event);
        if (event->lane || !region)
            continue;
        add_costs(region, log, event);
        size_t at = process_count;
        while (at && latest[at - 1]->pid != event->pid)
            at--;
        if (at) {
            add_interval(&regions, latest[at - 1], event);
            latest[at - 1] = event;
            regions.has_exited |= event->kind == EVENT_EXIT;
        } else if (event->kind != EVENT_EXIT) {
            region->instances++;
            APPEND(latest, process_count, event);
        }
    }
    free(latest);
    return regions;
}

/* A task's overhead includes the fork before it, but not every fork leads to a task. */
static double overhead_ns(const struct region *region)
{
    return fmin(fmax(region->task_overhead_ns, region->fork_ns), region->elapsed_ns);
}

double region_saved_ns(const struct region *region)
{
    return region->adopted_ns - overhead_ns(region);
}

double region_work_ns(const struct region *region)
{
    return fmax(region->elapsed_ns + region_saved_ns(region), 1);
}

double region_instance_ns(const struct region *region)
{
    return region_work_ns(region) / (double)max(region->instances, 1);
}
