#include "region.h"

#include "home.h"
#include "lore.h"
#include "settings.h"
#include "team.h"
#include "watch.h"

enum {
    MAX_REGIONS = 1024,
    /* About how many timings the mean length of an instance rests on. */
    MEMORY = 8,
    FLEETING_NS = 100000,
    SHORTEST_TASK_NS = 100000,
    FIRST_TASK_NS = 500000,
    USUAL_TASK_NS = 2000000,
    LONGEST_TASK_NS = 12000000,
    /* A task should take this many times what it wastes. */
    TASK_TO_WASTE = 16,
};

static struct region regions[MAX_REGIONS];
static int64_t gained_ns;

/* Past the table's size, regions share their entries. */
struct region *region_find(const struct bop_site_ *site)
{
    size_t first = (uintptr_t)site / 16 % MAX_REGIONS;
    for (size_t i = 0; i < MAX_REGIONS; i++) {
        struct region *region = &regions[(first + i) % MAX_REGIONS];
        if (!region->site) {
            region->site = site;
            region->task_ns = FIRST_TASK_NS;
        }
        if (region->site == site)
            return region;
    }
    return &regions[first];
}

void region_time(struct region *region, uint64_t elapsed_ns, uint64_t instances)
{
    audit_note_run(&region->audit, elapsed_ns, instances);
    /* The time includes the code between regions, which may once be a long phase of its own. */
    if (region->timed > 2)
        elapsed_ns = min(elapsed_ns, MEMORY * (instances * region->instance_ns + region->task_ns));
    region->recent_ns += elapsed_ns * MEMORY - region->recent_ns / MEMORY;
    region->recent_instances += instances * MEMORY - region->recent_instances / MEMORY;
    region->instance_ns = max(region->recent_ns / region->recent_instances, 1);
    region->timed += instances;
}

uint64_t region_task_instances(const struct region *region)
{
    /* A few short instances say little about the next thousand. */
    uint64_t count = min(region->task_ns / max(region->instance_ns, 1), 4 * region->timed);
    /* A fleeting visit looks long if it included a fork. */
    if (min(region->visit_ns, region->visit_instances * region->instance_ns) >= FLEETING_NS)
        count = min(count, region->visit_instances / 4);
    /* Longer instances gain little from going together, and fail together. */
    return count < 4 ? 1 : count;
}

static const struct bop_policy *policy_of(struct region *region)
{
    const struct bop_policy *policy = home_settings.policy.policy;
    if (!region->has_started && policy->start)
        policy->start(region->state, home_settings.policy.values);
    region->has_started = true;
    return policy;
}

bool region_is_fleeting(const struct region *region)
{
    return region->visit_ns && region->visit_ns < FLEETING_NS && region->instance_ns < FLEETING_NS;
}

bool region_may_speculate(struct region *region, bool needs_fork)
{
    static uint64_t first_ns;
    uint64_t now = home_clock();
    first_ns = first_ns ? first_ns : now;
    struct bop_situation situation = {
        region->instance_ns, watch_is_on(),
        region->calm,        needs_fork ? max(region->fork_ns, team_start_ns) : 0,
        now - first_ns,      gained_ns};
    uint64_t declined = policy_of(region)->decide(region->state, &situation);
    region->declined = excess(declined, 1);
    if (declined)
        audit_restart(&region->audit);
    return !declined;
}

void region_record(struct region *region, const struct bop_outcome *outcome, bool is_one_segment)
{
    uint64_t longest = is_one_segment ? TASK_TO_WASTE * outcome->wasted_ns : 0;
    longest = min(max(longest, USUAL_TASK_NS), LONGEST_TASK_NS);
    gained_ns += outcome->saved_ns;
    if (!outcome->success && !outcome->was_instructive)
        region->task_ns = max(region->task_ns / 2, SHORTEST_TASK_NS);
    else if (outcome->success)
        region->task_ns = min(region->task_ns + region->task_ns / 3,
                              max(longest, region->task_ns - region->task_ns / 8));
    if (policy_of(region)->record)
        policy_of(region)->record(region->state, outcome);
}
