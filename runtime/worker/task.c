/*
 * task.c - chooses which instances a worker skips and which it runs.
 */
#include <bop.h>
#include <time.h>

#include "chaos.h"
#include "track/access.h"
#include "track/pages.h"
#include "track/report.h"
#include "worker.h"

/* A new scout is slow at first, so it is timed over several laps. */
enum { LAP_NS = 700000, FUTILE_LAPS = 3 };

/* Home has sent its state at a marker that the scout has yet to reach. */
static bool correction_is_due;
static bool checkpoint_is_due;
/* All claims are void, and home has not yet said where to go on. */
static bool is_suspended;

/* The instances of the claim before this one are done with. */
static uint64_t resume_at;

/* Tasks in a row that soon met something that a worker cannot do, and the last of them. */
static uint64_t refusals, refused_claim;

bool task_is_wanted(void)
{
    if (events_await_write())
        return false;
    return schedule->epoch != worker.epoch || (worker.claim && claim_is_called_in());
}

static void start_over_if_asked(struct context *context)
{
    uint32_t epoch = schedule->epoch;
    if (epoch == worker.epoch)
        return;
    worker.epoch = epoch;
    worker.lane->phase_at = 0;
    claim_finish();
    correction_is_due = schedule->corrected == epoch;
    is_suspended = !correction_is_due;
    if (correction_is_due && flow.instance > schedule->correction.outset.flow.instance)
        checkpoint_restore(context, schedule->correction.outset.flow.instance, false);
}

static void skip_to(struct context *context, uint64_t instance)
{
    worker.target = instance;
    context_set_result(context, BOP_SKIP_);
}

static void begin_task(struct context *context)
{
    static uint32_t lore_version;
    if (lore_version != schedule->lore_version) {
        lore_version = schedule->lore_version;
        record_nothing();
        lease_learn(&schedule->lore);
    }
    checkpoint_take(context);
    lease_expire(false);
    report_begin_task();
    clocks_begin_task();
    worker.claim->began_ns = os_clock(CLOCK_MONOTONIC);
    checkpoint_is_due = true;
}

/* Whether the scout, which is behind home, has for some time been no faster than home. */
static bool is_chase_futile(bool is_behind)
{
    static uint64_t began_ns, first, laps;
    uint64_t now = is_behind ? os_clock(CLOCK_MONOTONIC) : 0;
    if (began_ns && now && now - began_ns < LAP_NS)
        return false;
    bool was_slow = began_ns && now &&
                    4 * (now - began_ns) > 3 * excess(flow.instance, first) * schedule->instance_ns;
    laps = was_slow && schedule->instance_ns ? laps + 1 : 0;
    began_ns = now;
    first = flow.instance;
    return laps >= FUTILE_LAPS;
}

/* Returns false if there is nothing to do until home has news. */
static bool find_work(struct context *context, uint64_t position)
{
    /* More refused tasks are of no use until home has looked at these. */
    if (is_suspended || worker.lane->phase_at ||
        (refusals > 2 && worker.lane->retired + 2 < refused_claim))
        return false;
    if (is_chase_futile(schedule->limit && flow.instance < position))
        task_refuse(context, STOP_TIMEOUT, 0);
    /* It is no use to keep up with home while the policy declines. */
    if (!schedule->limit)
        return false;
    checkpoint_prune(position);
    /* After a failure home sends the worker back to about here. */
    if (checkpoint_is_due)
        checkpoint_take(context);
    checkpoint_is_due = false;
    resume_at = 0;
    return flow.instance <= position || claim_next();
}

void task_arrive(struct context *context)
{
    worker.mode = SCOUTING;
    for (;;) {
        uint32_t news = schedule->news;
        uint64_t position = schedule->position;
        worker.is_kicked = false;
        start_over_if_asked(context);
        if (correction_is_due) {
            if (flow.instance < schedule->correction.outset.flow.instance) {
                skip_to(context, schedule->correction.outset.flow.instance);
                return;
            }
            correction_is_due = false;
            checkpoint_correct(context);
        }
        if (worker.claim &&
            (claim_is_called_in() || flow.instance >= worker.claim->end || worker.lane->phase_at))
            claim_finish();
        worker.lane->position = flow.instance;
        if (worker.claim || find_work(context, position)) {
            uint64_t next = worker.claim ? max(worker.claim->start, resume_at) : position + 1;
            if (flow.instance < next) {
                skip_to(context, next);
                return;
            }
            break;
        }
        claim_sleep(news);
    }
    context_set_result(context, BOP_RUN_);
    if (!worker.claim->began_ns) {
        begin_task(context);
    } else if (resume_at) {
        checkpoint_take(context);
        lease_expire(false);
    }
    resume_at = 0;
    record_begin(context, AT_MARKER);
}

static _Noreturn void go_back(bool keeps_writes)
{
    static struct context context;
    record_nothing();
    if (!resume_at)
        claim_finish();
    checkpoint_restore(&context, UINT64_MAX, keeps_writes);
    task_arrive(&context);
    context_enter_worker(&context);
}

void task_abandon(void)
{
    /* A scout that cannot go on would only come to the same place again. */
    if (worker.mode == SCOUTING && schedule->epoch == worker.epoch)
        worker_give_up();
    go_back(false);
}

static _Noreturn void stop(struct context *context)
{
    /* In a longer task, the code between regions would be run twice over. */
    if (worker.mode == RECORDING && record_end(context, AT_CUT, false) &&
        flow.instance == worker.claim->start)
        go_back(schedule->tactics.keeps_halves && claim_is_called_in());
    task_abandon();
}

void task_leave_end_to_home(struct context *context)
{
    /* The other instances in the claim are still worth having. */
    if (worker.mode != SCOUTING && flow.instance + 1 < worker.claim->end)
        resume_at = flow.instance + 1;
    stop(context);
}

void task_refuse(struct context *context, enum stop_cause cause, uint64_t detail)
{
    EVENT_AT(context, EVENT_STOP, cause, detail, worker.mode == SCOUTING);
    uint64_t done = worker.claim ? excess(flow.instance, worker.claim->start) + 1 : 1;
    bool is_early = worker_task_ns() <= done * schedule->instance_ns / 2;
    refusals = is_early && refused_claim + 1 == worker.lane->claimed ? refusals + 1 : 1;
    refused_claim = worker.lane->claimed;
    if (is_early)
        stop(context);
    task_leave_end_to_home(context);
}

void task_leave_gap_to_home(struct context *context, bool at_call)
{
    if (!record_end(context, AT_CUT, at_call))
        task_abandon();
    worker.mode = SCOUTING;
    worker.target = 0;
}

void worker_meet_phase(void)
{
    if (flow.frame || correction_is_due || worker.lane->phase_at || worker.mode == GUESSING)
        return;
    worker.target = 0;
    worker.lane->phase_epoch = worker.epoch;
    worker.lane->phase_at = flow.instance + 1;
    claim_ask_home();
}

void task_heed(struct context *context)
{
    worker.is_kicked = false;
    if (schedule->epoch != worker.epoch)
        task_abandon();
    if (!task_is_wanted())
        return;
    if (worker.mode != SCOUTING)
        stop(context);
    claim_finish();
    worker.target = 0;
}

void task_meddle(struct context *context)
{
    if (worker.mode != SCOUTING && chaos_one_in(24))
        stop(context);
    if (worker.mode == RECORDING && chaos_one_in(2))
        record_cut(context);
}

void task_wait(struct context *context, uint32_t seen)
{
    claim_ask_home();
    claim_sleep(seen);
    task_heed(context);
}
