#include "collect.h"

#include <string.h>

#include "events.h"
#include "home.h"
#include "lore.h"
#include "memory.h"
#include "phase.h"
#include "plan.h"
#include "room.h"
#include "settings.h"
#include "stats.h"
#include "survey.h"
#include "tactics.h"
#include "team.h"
#include "watch.h"
#include "written.h"

enum {
    /* Short instances reach a marker sooner than a signal reaches them. */
    MARKER_SOON_NS = 10000,
    KICK_INTERVAL_NS = 15000,
    SPIN_NS = 100000,
    POLL_NS = 10000,
    SHORTEST_PATIENCE_NS = 120000,
    LONGEST_PATIENCE_NS = 20000000,
    SILENCE_NS = 10000000,
    /* To skip the end of an instance costs a worker about this much. */
    WORTH_SKIPPING_NS = 25000,
    LONGEST_PAUSE = 256, /* tasks */
};

enum need collect_need;
uint64_t collect_overhead_ns, collect_warm_up_ns;

/* The task in hand. */
static struct {
    struct region *region; /* NULL if there is none */
    unsigned lane;
    uint64_t start, end, began_ns, ended_ns, spent_ns;
    const struct task *task;
    const struct segment *next, *last;
    uint64_t segments, work_ns, adopted_ns, reached, counted;
    uint64_t instance_ns; /* adopted since the last marker */
    bool was_taken_over, has_failed, was_instructive, reached_end;
} hand;
static uint64_t generation, last_heard_ns, successes;
static uint64_t synced_at; /* in tasks */
static unsigned puzzles;   /* failures in a row that a correction has not cured */

static bool was_taken_over[MAX_WORKERS]; /* in its last task */

void collect_reset(void)
{
    memset(was_taken_over, 0, sizeof was_taken_over);
    hand.region = NULL;
    generation = team_generation;
    collect_need = NEED_NOTHING;
    last_heard_ns = home_clock();
    successes = puzzles = 0;
    synced_at = stats.tasks;
}

bool collect_has_task(void)
{
    return hand.region && schedule && generation == team_generation;
}

uint64_t collect_progress_ns(void)
{
    return hand.instance_ns;
}

static void need(enum need need)
{
    collect_need = (enum need)max(collect_need, need);
}

static struct claim *oldest(unsigned index)
{
    struct lane *lane = &schedule->lanes[index];
    return lane->retired < lane->claimed ? &lane->claims[lane->retired % MAX_CLAIMS] : NULL;
}

static const struct segment *first_of(const struct task *task)
{
    return (const struct segment *)(task + 1);
}

static const struct segment *end_of(const struct task *task)
{
    return (const struct segment *)((const char *)task + task->size);
}

static void retire(unsigned index)
{
    struct lane *lane = &schedule->lanes[index];
    const struct claim *claim = &lane->claims[lane->retired % MAX_CLAIMS];
    bool is_running = !claim->done && claim->began_ns;
    schedule->passed += claim->end - claim->start;
    lane->retired++;
    if (is_running)
        team_kick(index);
    if (lane->is_blocked)
        team_notify();
}

static uint64_t spent_on(const struct claim *claim)
{
    uint64_t began = claim->began_ns;
    return claim->done ? claim->spent_ns : began ? excess(home_clock(), began) : 0;
}

/* The time that workers have put into all claims that home has yet to retire. */
static uint64_t spent_ahead(void)
{
    uint64_t ns = 0;
    for (const struct lane *lane = schedule->lanes; lane < schedule->lanes + schedule->lane_count;
         lane++)
        for (uint64_t n = lane->retired; n < lane->claimed; n++)
            ns += spent_on(&lane->claims[n % MAX_CLAIMS]);
    return ns;
}

/* Retires a claim unused, and returns the time that the worker has put into it. */
static uint64_t drop(unsigned index)
{
    const struct claim *claim = oldest(index);
    const struct task *task = team_task(index, claim);
    uint64_t began = claim->began_ns, spent = spent_on(claim);
    for (const struct segment *at = task ? first_of(task) : NULL; task && at < end_of(task);
         at = segment_after(at))
        adopt_discard(at);
    if (began) {
        events_about(claim->start, flow.site);
        EVENT(EVENT_TASK, index, claim->end - claim->start, began,
              claim->done ? claim->ended_ns : home_clock(), [TASK_SPENT_NS] = spent);
    }
    retire(index);
    return spent;
}

static void report(struct region *region, struct bop_outcome outcome, uint64_t adopted_ns,
                   uint64_t spent_ns)
{
    adopted_ns = audit_adopted(&region->audit, adopted_ns);
    uint64_t copying_ns = memory_copying_ns();
    collect_overhead_ns += copying_ns;
    region->fork_ns += copying_ns;
    outcome.saved_ns = (int64_t)adopted_ns - (int64_t)collect_overhead_ns;
    outcome.wasted_ns = excess(spent_ns, adopted_ns) + collect_overhead_ns;
    stats.speculated += outcome.instances;
    stats_note_outcome(outcome.success, outcome.instances);
    region_record(region, &outcome, hand.segments == 1 && successes > 1);
    collect_overhead_ns = 0;
    last_heard_ns = home_clock();
    lore_age();
}

/* Passes over the segments that start before `instance`, or in it but not at its marker. */
static void skip_to(uint64_t instance)
{
    for (;
         hand.next < hand.last && (hand.next->instance < instance || hand.next->start != AT_MARKER);
         hand.next = segment_after(hand.next))
        adopt_discard(hand.next);
}

static void conclude(void)
{
    struct region *region = hand.region;
    skip_to(UINT64_MAX);
    uint64_t instances =
        hand.was_taken_over ? excess(hand.reached, hand.start) + 1 : hand.end - hand.start;
    /* A task that stopped early has lost the rest, unless it was home that stopped it. */
    uint64_t expected_ns = hand.was_taken_over ? 0 : instances * region->instance_ns / 8;
    bool success = !hand.has_failed && hand.adopted_ns && 2 * hand.adopted_ns >= hand.work_ns &&
                   (hand.adopted_ns >= expected_ns || hand.reached_end);
    if (!success && schedule->lanes[hand.lane].outdated)
        need(NEED_FORK);
    bool is_first = stats.tasks == synced_at;
    if (is_first)
        collect_warm_up_ns = excess(hand.spent_ns, hand.work_ns);
    if (was_taken_over[hand.lane] && (success || collect_need))
        tactics_after_take_over(!success);
    was_taken_over[hand.lane] = hand.was_taken_over && success;
    successes += success;
    puzzles = success ? 0 : puzzles;
    stats.tasks++;
    events_about(hand.start, region->site);
    EVENT(EVENT_TASK, hand.lane, instances, hand.began_ns, hand.ended_ns, hand.work_ns,
          hand.adopted_ns, hand.spent_ns, collect_overhead_ns, hand.was_taken_over);
    retire(hand.lane);
    hand.region = NULL;
    /* A new worker that answered too late has shown nothing. The next outcome bears the cost. */
    if (is_first && !hand.task && !collect_need)
        return;
    report(region,
           (struct bop_outcome){
               .success = success, .instances = instances, .was_instructive = hand.was_instructive},
           hand.adopted_ns, hand.spent_ns + (collect_need ? spent_ahead() : 0));
}

void collect_tidy(void)
{
    if (collect_has_task() && (hand.next == hand.last || collect_need))
        conclude();
}

void collect_cancel(struct region *region, bool has_stalled)
{
    uint64_t wasted_ns = 0, instances = 0;
    bool was_reported = collect_need;
    schedule->limit = 0;
    if (collect_has_task())
        conclude();
    for (unsigned index = 0; index < schedule->lane_count; index++)
        for (const struct claim *claim; (claim = oldest(index));) {
            instances +=
                claim->began_ns && claim->epoch == schedule->epoch ? claim->end - claim->start : 0;
            wasted_ns += drop(index);
        }
    schedule->frontier = 0;
    /* A scout that gets stuck after useful work has only met the end of the loop. */
    if (has_stalled && !successes)
        report(region, (struct bop_outcome){.instances = 1, .was_instructive = stats.forks == 1}, 0,
               min(home_clock() - last_heard_ns, SILENCE_NS));
    else if (instances && !was_reported && !has_stalled)
        report(region,
               (struct bop_outcome){.instances = min(instances, region_task_instances(region))}, 0,
               wasted_ns);
}

uint64_t collect_next_stop(void)
{
    if (collect_has_task())
        return hand.next < hand.last ? hand.next->instance : 0;
    uint64_t next = UINT64_MAX;
    for (unsigned index = 0; index < schedule->lane_count; index++)
        if (oldest(index))
            next = min(next, oldest(index)->start);
    return next;
}

bool collect_has_stalled(const struct region *region)
{
    for (unsigned index = 0; index < schedule->lane_count; index++) {
        const struct lane *lane = &schedule->lanes[index];
        if (lane->state == WORKER_BROKEN) {
            team_obstacle = "a worker could not be confined";
            events_add_text(EVENT_OBSTACLE, 0, team_obstacle);
        }
        if (lane->state > WORKER_RUNNING && !oldest(index) && lane->position < flow.instance)
            return true;
    }
    if (min(collect_next_stop(), phase_next()) != UINT64_MAX || !plan.is_speculating)
        last_heard_ns = home_clock();
    return home_clock() - last_heard_ns >
           SILENCE_NS + 4 * team_start_ns + 8 * max(region->instance_ns, region->task_ns);
}

/* Asks for the task as it stands. Home never waits long for a slow, stuck or dead worker. */
static void call_in(unsigned index, struct region *region)
{
    struct lane *lane = &schedule->lanes[index];
    struct claim *claim = oldest(index);
    uint64_t start = home_clock(), now = start;
    uint64_t next_kick =
        start +
        (region->instance_ns && region->instance_ns < MARKER_SOON_NS ? KICK_INTERVAL_NS : 0);
    /* To wait longer than the task is worth would be a loss, whatever it brings. */
    uint64_t worth_ns =
        min((claim->end - claim->start) * region->instance_ns, excess(start, claim->began_ns) / 2);
    uint64_t patience = min(SHORTEST_PATIENCE_NS + worth_ns, LONGEST_PATIENCE_NS);
    lane->wanted = lane->retired + 1;
    team_notify();
    stats.take_overs++;
    for (; !claim->done && now - start < patience; now = home_clock()) {
        if (now >= next_kick) {
            team_kick(index);
            next_kick = now + max(KICK_INTERVAL_NS, now - start);
        }
        bool has_own_core = schedule->lane_count < home_settings.cores;
        if (now - start < SPIN_NS && has_own_core) {
            arch_relax();
            continue;
        }
        /* A worker that woke home would tend to draw it to its own core. */
        lane->home_sleeps = !has_own_core;
        os_wait(&claim->done, false,
                min(min(next_kick, start + patience) - now, has_own_core ? POLL_NS : UINT64_MAX));
        lane->home_sleeps = false;
    }
    /* Adopting what the worker had live costs about as much again. */
    uint64_t cost_ns = successes ? 2 * (now - start) : 0;
    region->take_over_ns = (3 * region->take_over_ns + cost_ns) / 4;
    region->take_overs_ns += cost_ns;
}

static void take_in_hand(unsigned index, struct region *region)
{
    const struct claim *claim = oldest(index);
    bool is_running = !claim->done;
    if (is_running)
        call_in(index, region);
    const struct task *task = team_task(index, claim);
    hand = (__typeof__(hand)){.region = region,
                              .lane = index,
                              .start = claim->start,
                              .end = claim->end,
                              .task = task,
                              .was_taken_over = is_running};
    hand.began_ns = claim->began_ns;
    hand.ended_ns = claim->done ? claim->ended_ns : home_clock();
    hand.spent_ns = claim->done ? claim->spent_ns : excess(hand.ended_ns, hand.began_ns);
    if (!task) {
        if (!claim->done && team_has_lost(index))
            need(NEED_FORK);
        return;
    }
    if (!room_is_free(index))
        need(NEED_FORK);
    hand.next = first_of(task);
    hand.last = end_of(task);
    for (const struct segment *at = hand.next; at < hand.last; at = segment_after(at)) {
        hand.segments++;
        hand.work_ns += at->work_ns;
        hand.reached = at->flow.instance;
        hand.reached_end = at->end == AT_MARKER;
    }
}

const struct segment *collect_at_marker(struct region *region)
{
    if (collect_has_task()) {
        skip_to(flow.instance);
        collect_tidy();
    }
    for (unsigned index = 0; !collect_has_task() && !collect_need && index < schedule->lane_count;
         index++) {
        const struct claim *claim;
        /* A worker that has not yet begun is better sent further on. */
        while ((claim = oldest(index)) &&
               (claim->epoch != schedule->epoch || claim->start < flow.instance ||
                (claim->start == flow.instance && !claim->began_ns)))
            drop(index);
        if (claim && claim->start == flow.instance)
            take_in_hand(index, region);
    }
    if (collect_has_task() && hand.next < hand.last && hand.next->instance == flow.instance)
        return collect_following(AT_MARKER);
    collect_tidy();
    return NULL;
}

const struct segment *collect_following(enum joint joint)
{
    if (!collect_has_task() || collect_need == NEED_FORK || hand.next == hand.last ||
        hand.next->start != joint)
        return NULL;
    /* Code and constants are not checked by value, nor are the core and its settings. */
    if ((joint != AT_CUT && survey_is_outdated()) || (joint == AT_MARKER && team_is_misplaced())) {
        need(NEED_FORK);
        return NULL;
    }
    return hand.next;
}

/*
 * A correction cures the failure of an instance's last part only if its suspects seldom change,
 * and it voids all claims. So each one that does not help is followed by a longer pause.
 */
static bool is_minor_correction_due(void)
{
    static uint64_t due, pause;
    if (stats.tasks < due)
        return false;
    pause = stats.tasks <= due + 1 ? min(4 * pause + 2, LONGEST_PAUSE) : 0;
    due = stats.tasks + pause + 1;
    return true;
}

static void learn(const struct segment *segment, enum verdict verdict)
{
    uint64_t lost_ns = segment->work_ns;
    for (const struct segment *at = segment_after(segment);
         at < hand.last && at->start != AT_MARKER; at = segment_after(at))
        lost_ns += at->work_ns;
    /* The tail of an instance that updates a running total always fails, at no cost. */
    bool is_costly = segment->start == AT_MARKER ||
                     (3 * lost_ns > hand.instance_ns && 8 * lost_ns > hand.region->instance_ns);
    bool is_worth_watching = hand.end == hand.start + 1 && lost_ns > hand.instance_ns &&
                             3 * lost_ns > hand.region->instance_ns;
    struct lore_news news =
        verdict == WRONG_BYTES
            ? lore_learn(hand.task, segment, is_worth_watching, stats.tasks == synced_at)
            : (struct lore_news){0};
    EVENT(EVENT_LOSS, verdict, lost_ns, segment->start == AT_MARKER);
    bool is_minor =
        segment->start != AT_MARKER && (lost_ns < hand.instance_ns || 4 * lost_ns < hand.work_ns ||
                                        2 * hand.instance_ns > hand.region->instance_ns);
    if (is_minor && segment->start == AT_CUT && lost_ns > WORTH_SKIPPING_NS && !news.pages)
        tactics_note_lost_end(segment->entry.pc);
    if (!is_costly || verdict == WRONG_CLOCK || (is_minor && !is_minor_correction_due()))
        return;
    hand.has_failed = 2 * hand.adopted_ns < hand.work_ns;
    if (verdict == WRONG_PAGES)
        written_learn(!successes);
    bool is_curable = verdict == WRONG_BYTES || verdict == WRONG_REGISTERS;
    hand.was_instructive = news.is_any || (verdict != WRONG_BYTES && !puzzles);
    puzzles += verdict != WRONG_BYTES || news.pages || (!news.is_any && !watch_is_on());
    if (!is_curable || news.pages > LORE_FEW_PAGES || puzzles > 2)
        need(NEED_FORK);
    else
        need(news.pages ? NEED_REFRESH : NEED_CORRECTION);
}

bool collect_try(const struct segment *segment, struct context *context)
{
    enum verdict verdict = adopt_check(hand.task, segment, context);
    hand.next = segment_after(segment);
    if (segment->start == AT_MARKER)
        hand.instance_ns = 0;
    if (verdict != VALID) {
        adopt_discard(segment);
        learn(segment, verdict);
        skip_to(0);
        return false;
    }
    adopt(segment, context);
    stats.segments++;
    stats.work_ns += segment->work_ns;
    stats.adopted += flow.instance - max(hand.counted, segment->instance - 1);
    hand.counted = flow.instance;
    hand.adopted_ns += segment->work_ns;
    hand.instance_ns += segment->work_ns;
    return true;
}
