#include "plan.h"

#include <bop.h>
#include <errno.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>

#include "chain.h"
#include "collect.h"
#include "company.h"
#include "events.h"
#include "guard.h"
#include "heap/malloc.h"
#include "home.h"
#include "inheritance.h"
#include "inputs.h"
#include "lore.h"
#include "memory.h"
#include "phase.h"
#include "settings.h"
#include "stats.h"
#include "team.h"
#include "watch.h"

enum {
    /* How many tasks each process may get ahead of home. */
    LOOKAHEAD = 32,
    /* Workers that have been idle for this long are ended. */
    IDLE_NS = 200000000,
    /* Scouting through more instances than this is slower than a fork. */
    FAR_BEHIND = 20000,
    /* Instances to let pass when no worker can be started. */
    RETRY_AFTER = 16,
    /* A fork is cheap if it, and the new worker's first faults, take this share of an instance. */
    FORK_SHARE = 6,
    REFRESH_SHARE = 2,
    WORTH_DECIDING_MIDWAY_NS = 300000,
    /* Workers keep further ahead if a take-over costs more than this share of an instance. */
    TAKE_OVER_SHARE = 50,
};

struct plan plan;
struct context home_context;
uint64_t home_signal_mask;

static uint64_t entered_ns, last_speculated_ns;
/* The instance that home last began itself, if it has run them all since. */
static struct {
    struct region *region;
    uint64_t instance, ns;
} timed;

/* The last marker at which home chose to speculate, or began to adopt a long instance. */
static struct outset outset;

uint64_t home_clock(void)
{
    /* Another library's may be simulated, or count its calls. */
    static __typeof__(&clock_gettime) read_clock;
    struct timespec now;
    if (!read_clock)
        read_clock = (__typeof__(read_clock))company_libc_function("clock_gettime");
    read_clock(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * SECOND + (uint64_t)now.tv_nsec;
}

void home_enter(void)
{
    entered_ns = home_clock();
}

static void count_overhead(void)
{
    uint64_t now = home_clock();
    collect_overhead_ns += now - entered_ns;
    stats.serial_ns += now - entered_ns;
    entered_ns = now;
}

void home_leave(void)
{
    guard_lower();
    count_overhead();
}

static uint64_t to_ns(struct timeval time)
{
    return (uint64_t)time.tv_sec * SECOND + (uint64_t)time.tv_usec * MICROSECOND;
}

/*
 * A worker that keeps further ahead is seldom taken over. But it is more likely to be out of
 * date, and it idles for about half an instance longer when the loop ends.
 */
static bool needs_slack(const struct region *region)
{
    return !watch_is_on() && region->take_over_ns * TAKE_OVER_SHARE > region->instance_ns &&
           2 * region->take_overs_ns > region->instance_ns;
}

void home_publish_plan(void)
{
    uint64_t count = region_task_instances(plan.region);
    schedule->task_instances = count;
    schedule->instance_ns = plan.region->instance_ns;
    schedule->needs_slack = needs_slack(plan.region);
    schedule->horizon = phase_horizon();
    schedule->position_ns = home_clock();
    schedule->limit = flow.instance + count * LOOKAHEAD * (home_settings.workers + 1);
    struct rusage usage;
    if (home_settings.overlap_clocks && OS(getrusage, RUSAGE_SELF, &usage) == 0) {
        schedule->user_ns = to_ns(usage.ru_utime);
        schedule->system_ns = to_ns(usage.ru_stime);
    }
}

void plan_note_run(uint64_t next_instance)
{
    if (!timed.region)
        return;
    uint64_t count = max(next_instance - timed.instance, 1);
    region_time(timed.region, home_clock() - timed.ns, count);
    events_about(timed.instance, timed.region->site);
    EVENT(EVENT_RUN, count, timed.ns, !plan.is_speculating);
    timed.region = NULL;
}

static void note_outset(const struct context *context)
{
    memcpy(&outset.context, context, CALL_CONTEXT_SIZE);
    outset.flow = flow;
    for (size_t i = 0; i < COUNT_OF(outset.frame); i++) {
        struct page_copy *copy = &outset.frame[i];
        copy->address = round_down(i ? flow.frame : context_sp(context), PAGE);
        memcpy(copy->bytes, (const void *)copy->address, PAGE);
    }
}

static void correct(void)
{
    struct correction *correction = &schedule->correction;
    correction->outset = outset;
    correction->cursors = gap_cursors;
    inputs_note_offsets(correction->offsets);
    lore_correct(correction);
    schedule->corrected = schedule->epoch + 1;
    stats.corrections++;
    EVENT(EVENT_CORRECTION, correction->page_count);
}

static void new_epoch(void)
{
    schedule->epoch++;
    for (unsigned lane = 0; lane < schedule->lane_count; lane++)
        if (schedule->sleepers < schedule->lane_count)
            team_kick(lane);
}

static bool is_far_behind(void)
{
    return schedule->lanes[0].position + FAR_BEHIND < flow.instance && !plan.is_speculating;
}

/* A fork cures all staleness, and a correction only what is known. */
static bool is_fork_cheap(void)
{
    unsigned share = collect_need == NEED_REFRESH ? REFRESH_SHARE : FORK_SHARE;
    return plan.region->instance_ns > share * (team_start_ns + collect_warm_up_ns);
}

static bool needs_fork(void)
{
    return !schedule || collect_need == NEED_FORK || is_far_behind() ||
           (collect_need && is_fork_cheap());
}

static void speculate(bool is_at_marker)
{
    last_speculated_ns = entered_ns;
    if (needs_fork()) {
        if (team_obstacle || !team_start(&outset, is_at_marker)) {
            plan.region->declined =
                RETRY_AFTER + team_start_ns * 100 / max(plan.region->instance_ns, 1000);
            return;
        }
        stats.forks++;
        plan.region->fork_ns = team_start_ns;
        collect_reset();
        return;
    }
    schedule->position = flow.instance;
    if (collect_need) {
        correct();
        new_epoch();
        collect_need = NEED_NOTHING;
    }
    home_publish_plan();
}

static void decline(void)
{
    if (!schedule)
        return;
    if (collect_need && plan.is_speculating)
        new_epoch();
    schedule->limit = 0;
    uint64_t rest_ns = plan.region->declined * max(plan.region->instance_ns, 1);
    if (collect_need == NEED_FORK || entered_ns - last_speculated_ns + rest_ns > IDLE_NS)
        team_end(false);
}

/* Finds out whether the workers are still of use, and voids their claims if not. */
static void review(struct region *region)
{
    bool has_changed = watch_has_changed();
    region->calm = has_changed ? 0 : region->calm + 1;
    if (!schedule)
        return;
    if (flow.instance >= phase_next()) {
        phase_begin(region->instance_ns);
        collect_need =
            (enum need)max(collect_need, lore_covers_phase() ? NEED_CORRECTION : NEED_FORK);
    }
    uint64_t thrashing_ns =
        collect_need == NEED_FORK ? 0 : memory_thrashing_ns(!plan.is_speculating);
    region->fork_ns = max(region->fork_ns, thrashing_ns);
    if (thrashing_ns)
        EVENT(EVENT_THRASHING, thrashing_ns);
    /* Its faults are cheaper with no workers, and would outweigh what they could save. */
    bool has_stalled = thrashing_ns || (!collect_need && collect_has_stalled(region));
    if (has_stalled || has_changed)
        collect_cancel(region, has_stalled);
    if (has_stalled)
        collect_need = NEED_FORK;
    else if (has_changed && !collect_need)
        collect_need = NEED_CORRECTION;
}

/*
 * One loop has ended and another begins, which probably reads what the last one wrote, and
 * whose instances may be of another length.
 */
static void begin_phase(const struct region *region)
{
    uint64_t cost_ns = max(region->fork_ns, team_start_ns) + collect_warm_up_ns;
    uint64_t count = region_task_instances(region), old_count = schedule->task_instances;
    bool is_affordable = region->visit_ns ? region->visit_ns > FORK_SHARE * cost_ns
                                          : entered_ns - inheritance.forked_ns > 2 * cost_ns;
    if (is_affordable)
        collect_need = NEED_FORK;
    else if (!collect_need && old_count > 2 * count)
        collect_need = NEED_CORRECTION;
}

/* Returns whether the last region had been going on in a loop. */
static bool note_visit(struct region *region)
{
    static struct {
        struct region *region;
        uint64_t instance, ns;
    } visit;
    if (region == visit.region)
        return false;
    bool was_loop = visit.region && flow.instance - visit.instance > 1;
    if (visit.region) {
        visit.region->visit_ns = max(entered_ns - visit.ns, 1);
        visit.region->visit_instances = flow.instance - visit.instance;
    }
    visit = (__typeof__(visit)){region, flow.instance, entered_ns};
    audit_restart(&region->audit);
    plan.next_decision = 0;
    return was_loop;
}

/* Asks the policy, and brings the workers into line. Without `context`, the last outset serves. */
static void decide(const struct context *context)
{
    struct region *region = plan.region;
    if (schedule && collect_need)
        collect_cancel(region, false);
    bool may_speculate = !plan.is_declined && region_may_speculate(region, needs_fork());
    if (may_speculate && context)
        note_outset(context);
    if (may_speculate)
        speculate(context != NULL);
    else
        decline();
    plan.is_speculating = may_speculate && schedule;
    plan.next_decision = flow.instance + (region_task_instances(region) + 1) / 2;
    if (plan.is_speculating)
        team_notify();
}

/*
 * A failure has left home with the rest of a long instance. Workers need not wait for
 * the next marker: they skip this instance anyway, so its marker and the memory as it is
 * now are a good enough start.
 */
static void decide_midway(void)
{
    struct flow now = flow;
    flow = outset.flow;
    decide(NULL);
    flow = now;
}

/* Home has the rest of an instance to run, so workers must leave it less of a lead. */
static void publish_progress(void)
{
    home_publish_plan();
    schedule->position_ns -= collect_progress_ns();
}

void home_resume(struct context *context)
{
    if (schedule) {
        int saved = errno;
        count_overhead();
        collect_tidy();
        if (collect_need && plan.is_speculating && flow.frame &&
            flow.instance == outset.flow.instance &&
            plan.region->instance_ns > WORTH_DECIDING_MIDWAY_NS)
            decide_midway();
        else if (plan.is_speculating && !collect_need && !timed.region && flow.frame)
            publish_progress();
        errno = saved;
    }
    if (schedule) {
        plan.requests = schedule->requests;
        plan.next_stop = collect_need && plan.is_speculating
                             ? 0
                             : min(collect_next_stop(), collect_need ? UINT64_MAX : phase_next());
        plan.holds_position = collect_has_task();
        plan_publish_position();
    }
    home_leave();
    context_resume(context, home_signal_mask);
}

void home_arrive(struct context *context)
{
    struct region *region = plan.region;
    home_enter();
    chain_interrupt();
    plan_note_run(flow.instance);
    bool is_new_phase = note_visit(region);
    if (!region->has_started) {
        events_add_text(EVENT_REGION, (uint64_t)region->site->line, region->site->file);
        EVENT_AT(context, EVENT_FRAME, 0);
    }

    /* errno is the program's: a segment may read or write it, and the runtime must not. */
    int saved = errno;
    home_free_overdue();
    if (!collect_has_task())
        review(region);
    if (schedule) {
        plan_publish_position();
        team_meddle();
        bool has_served = inputs_serve();
        if (gap_restock() || has_served)
            team_notify();
        const struct segment *segment = collect_at_marker(region);
        errno = saved;
        if (segment && region->instance_ns > WORTH_DECIDING_MIDWAY_NS)
            note_outset(context);
        if (segment)
            chain_run(segment, context);
        count_overhead();
        collect_tidy();
    }

    /* Home runs this instance itself. */
    if (is_new_phase && schedule && !collect_has_task())
        begin_phase(region);
    if (collect_need || flow.instance >= plan.next_decision || !schedule || !schedule->limit)
        decide(context);
    errno = saved;
    timed.region = region;
    timed.instance = flow.instance;
    timed.ns = home_clock();
    home_resume(context);
}
