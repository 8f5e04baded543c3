/*
 * claim.c - takes on runs of instances, and delivers them.
 *
 * Home runs every instance that nobody has claimed. So a worker claims far
 * enough ahead to leave home as much to do as the task will take.
 */
#include <sched.h>
#include <time.h>

#include "files.h"
#include "track/pages.h"
#include "track/report.h"
#include "worker.h"

enum {
    /* Instances are counted in sixteenths here. */
    WHOLE = 16,
    SPIN_NS = 40000,
    DOZE_NS = 20000000,
};

static uint64_t busy_since_ns;

static uint64_t serial(void)
{
    return worker.lane->claimed - 1;
}

void claim_ask_home(void)
{
    schedule->requests++;
}

/* How many more instances to leave to home before `from`. */
static uint64_t lead(uint64_t from, uint64_t position, uint64_t count, bool is_last)
{
    uint64_t own = WHOLE * excess(from - position, excess(schedule->claimed, schedule->passed));
    uint64_t wanted = WHOLE * count, usual = schedule->instance_ns;
    if (count > 1) {
        wanted += is_last ? wanted / 16 : wanted / 4;
    } else if (usual) {
        /* An instance that is long overdue will probably go on for a while yet. */
        uint64_t elapsed = excess(os_clock(CLOCK_MONOTONIC), schedule->position_ns);
        wanted += schedule->needs_slack ? WHOLE * 3 / 4 : 0;
        own = excess(own, elapsed < 2 * usual ? min(WHOLE * elapsed / usual, WHOLE) : 0);
    }
    return (excess(wanted, own) + WHOLE / 2) / WHOLE;
}

/* Towards the end of a phase, all should get through what is `left` of it at once. */
static uint64_t size_for(uint64_t left)
{
    uint64_t count = schedule->task_instances;
    return max(left ? min(count, left / (schedule->lane_count + 1)) : count, 1);
}

bool claim_next(void)
{
    struct lane *lane = worker.lane;
    uint64_t frontier = schedule->frontier, start, count;
    if (lane->claimed - lane->retired >= MAX_CLAIMS)
        return false;
    do {
        uint64_t position = schedule->position;
        start = max(max(frontier, position + 1), flow.instance);
        count = size_for(excess(schedule->horizon, start));
        start += lead(start, position, count, count < schedule->task_instances);
        if (start < schedule->horizon)
            count = min(count, schedule->horizon - start);
        /* A new limit comes after a new epoch, which would void the claim. */
        if (start >= schedule->limit || schedule->epoch != worker.epoch)
            return false;
    } while (!atomic_compare_exchange_weak(&schedule->frontier, &frontier, start + count));
    schedule->claimed += count;
    worker.claim = &lane->claims[lane->claimed % MAX_CLAIMS];
    *worker.claim = (struct claim){.start = start, .end = start + count, .epoch = worker.epoch};
    lane->claimed++;
    claim_ask_home();
    return true;
}

bool claim_is_called_in(void)
{
    return worker.lane->wanted > serial() || worker.lane->retired > serial();
}

/* The lowest offset with room for `size` bytes among the tasks that home has yet to retire. */
static bool find_room(size_t size, uint32_t *offset)
{
    size_t at = 0;
    for (bool moved = true; moved;) {
        moved = false;
        for (uint64_t n = worker.lane->retired; n < serial(); n++) {
            const struct claim *other = &worker.lane->claims[n % MAX_CLAIMS];
            if (at < other->offset + other->size && other->offset < at + size) {
                at = round_up(other->offset + other->size, 64);
                moved = true;
            }
        }
    }
    *offset = (uint32_t)at;
    return at + size <= inheritance.task_limit;
}

/* The worker has no writable mapping of the file, so no stray store can spoil a task. */
static void publish(struct claim *claim)
{
    struct task *task = report_task();
    task->serial = serial();
    for (uint32_t news = schedule->news; !find_room(task->size, &claim->offset);
         news = schedule->news)
        claim_sleep(news);
    if (OS(pwrite64, inheritance.task_file, task, task->size,
           (size_t)inheritance.lane * TASK_LIMIT + claim->offset) == (long)task->size)
        claim->size = (uint32_t)task->size;
}

void claim_finish(void)
{
    struct claim *claim = worker.claim;
    if (!claim)
        return;
    worker.claim = NULL;
    bool has_begun = claim->began_ns;
    if (has_begun && worker.lane->retired <= serial())
        publish(claim);
    uint64_t now = claim->ended_ns = os_clock(CLOCK_MONOTONIC);
    claim->spent_ns = now - max(busy_since_ns, inheritance.forked_ns);
    busy_since_ns = now;
    claim->done = true;
    if (worker.lane->home_sleeps)
        os_wake(&claim->done);
    if (!has_begun)
        return;
    static uint64_t overhead_ns, stub_ns;
    EVENT(EVENT_TRACKING, private_overhead_ns - overhead_ns, private_stub_ns - stub_ns,
          report_task()->size);
    overhead_ns = private_overhead_ns;
    stub_ns = private_stub_ns;
    record_nothing();
    lease_expire(true);
}

/* Linux tends to wake a process on its waker's core, even while another core is idle. */
static void keep_off_homes_core(void)
{
    static int avoided = -1;
    int cpu = schedule->home_cpu;
    if (cpu == avoided || cpu < 0 || cpu >= CPU_SETSIZE)
        return;
    cpu_set_t others = inheritance.cores;
    CPU_CLR(cpu, &others);
    OS(sched_setaffinity, 0, sizeof others, &others);
    avoided = cpu;
}

void claim_sleep(uint32_t seen)
{
    worker.lane->is_blocked = worker.lane->claimed > worker.lane->retired;
    uint64_t start = os_clock(CLOCK_MONOTONIC);
    while (schedule->news == seen && os_clock(CLOCK_MONOTONIC) - start < SPIN_NS)
        arch_relax();
    if (schedule->news == seen) {
        keep_off_homes_core();
        schedule->sleepers++;
        os_wait(&schedule->news, seen, DOZE_NS);
        if (schedule->news == seen) {
            files_let_go();
            os_wait(&schedule->news, seen, 10 * SECOND);
        }
        schedule->sleepers--;
    }
    worker.lane->is_blocked = false;
    busy_since_ns = max(busy_since_ns, inheritance.forked_ns) + os_clock(CLOCK_MONOTONIC) - start;
}
