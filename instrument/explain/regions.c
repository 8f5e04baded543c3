/*
 * regions.c - home logs nothing for most instances. So the time and the instances between two of
 * its events are put down to the region that it was in at the first.
 */
#include "regions.h"
#include "support/text.h"

#include <math.h>
#include <string.h>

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
    for (const struct site *site = regions->sites; site < regions->sites + regions->site_count;
         site++)
        if (site->address == address && (!found || site->pid == pid))
            found = site;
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

static void add_costs(struct region *region, const struct event *event)
{
    if (event->kind == EVENT_FORK)
        region->fork_ns += (double)event->values[0];
    if (event->kind == EVENT_TASK) {
        region->adopted_ns += (double)event->values[TASK_ADOPTED_NS];
        region->workers_ns += (double)event->values[TASK_SPENT_NS];
        region->task_overhead_ns += (double)event->values[TASK_OVERHEAD_NS];
    }
}

struct regions regions_measure(const struct log *log)
{
    struct regions regions = {0};
    for (size_t i = 0; i < log->count; i++)
        if (log->events[i]->kind == EVENT_REGION)
            add_site(&regions, log->events[i]);

    const struct event **latest = NULL; /* of each process */
    size_t process_count = 0;
    for (size_t i = 0; i < log->count; i++) {
        const struct event *event = log->events[i];
        struct region *region = regions_find(&regions, event);
        if (event->lane || !region)
            continue;
        add_costs(region, event);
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
