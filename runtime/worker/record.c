/*
 * record.c - begins and ends segments.
 */
#include <time.h>

#include "heap/fresh.h"
#include "track/access.h"
#include "track/pages.h"
#include "track/report.h"
#include "track/settle.h"
#include "track/stack.h"
#include "worker.h"

enum {
    /* A cut costs about this much, so less work than that is not worth keeping. */
    WORTH_A_CUT_NS = 1500,
    /* Nor is less than this share of what the instance has already put by. */
    WORTH_A_CUT_SHARE = 16,
    ROUTINE_INTERVAL = 4, /* instances */
    READER_PLACES = 1024,
    READER_PROBES = 8,
    /* A cut that is only a precaution must keep more, and many times what it costs. */
    WORTH_CAUTION_NS = 500000,
    CAUTION_SHARE = 8,
    CAUTION_TO_COST = 16,
    CUT_PAGE_NS = 2000,
    CUT_FRESH_PAGE_NS = 20000, /* it is copied, and then tracked */
};

static struct segment *segment;
static uint64_t began_ns, overhead_before_ns;
/* In the segments since the last that began at a marker. */
static uint64_t earlier_work_ns;

static uint64_t paused_ns;

void record_pause(uint64_t earlier_ns)
{
    paused_ns = worker.mode == RECORDING ? os_clock(CLOCK_MONOTONIC) - earlier_ns : 0;
}

void record_resume(void)
{
    if (paused_ns)
        private_overhead_ns += os_clock(CLOCK_MONOTONIC) - paused_ns;
    paused_ns = 0;
}

static uint64_t work_so_far(void)
{
    uint64_t elapsed = excess(paused_ns ? paused_ns : os_clock(CLOCK_MONOTONIC), began_ns);
    return max(excess(elapsed, private_overhead_ns - overhead_before_ns), elapsed / 16);
}

void record_nothing(void)
{
    report_drop();
    settle_pages(worker.mode == GUESSING);
    fresh_settle();
}

void record_begin(struct context *context, enum joint start)
{
    if (start != AT_CUT)
        record_nothing();
    if (start == AT_MARKER) {
        lease_close_scouted();
        stack_at_marker(context_sp(context));
        earlier_work_ns = 0;
    }
    segment = report_open();
    *segment = (struct segment){.start = (uint8_t)start, .instance = flow.instance};
    context_entry(context, &segment->entry);
    /* A call leaves nothing below the stack pointer, and nothing happens in home at a cut. */
    if (start == AT_CALL || start == AT_SYSCALL)
        stack_report_read(context_sp(context) - (start == AT_SYSCALL ? RED_ZONE : 0));
    worker.mode = RECORDING;
    overhead_before_ns = private_overhead_ns;
    began_ns = os_clock(CLOCK_MONOTONIC);
    paused_ns = paused_ns && start == AT_CUT ? began_ns : 0;
}

struct segment *record_end(struct context *context, enum joint end, bool at_call)
{
    uint64_t work_ns = work_so_far();
    /* Part of the time in stubs overlaps with the program's own work. */
    uint64_t stub_ns = work_ns * worker.stub_share / SHARE_WHOLE * 2 / 3;
    private_overhead_ns += stub_ns;
    private_stub_ns += stub_ns;
    earlier_work_ns += work_ns;
    segment->work_ns = work_ns - stub_ns;
    segment->end = (uint8_t)end;
    segment->flow = flow;
    context_complete(context, at_call);
    settle_pages(false);
    fresh_settle();
    stack_report_written(context, end == AT_MARKER);
    report_add(RECORD_CONTEXT, 0, 0, context, context_size(context));
    worker.mode = GUESSING;
    if (report_close())
        return segment;
    EVENT_AT(context, EVENT_STOP, STOP_TOO_LARGE);
    return NULL;
}

bool record_can_run_on(void)
{
    return segment->start == AT_MARKER;
}

void record_cut(struct context *context)
{
    if (!record_end(context, AT_CUT, false))
        task_abandon();
    record_begin(context, AT_CUT);
}

/* Whether the instruction is known to run between one instance and the next, as a rule. */
static bool is_routine(uintptr_t pc)
{
    static struct reader {
        uintptr_t pc;
        uint64_t instance; /* after which it last read something new */
        bool is_routine;
    } readers[READER_PLACES + READER_PROBES];
    /* Two that took each other's place would never become known. */
    struct reader *reader = &readers[(pc ^ pc >> 10) % READER_PLACES];
    for (size_t probes = 0; reader->pc && reader->pc != pc; reader++)
        if (++probes == READER_PROBES)
            return true;
    bool is_known = reader->pc == pc &&
                    (reader->is_routine || flow.instance - reader->instance - 1 < ROUTINE_INTERVAL);
    *reader = (struct reader){pc, flow.instance, is_known};
    return is_known;
}

void worker_meet_unread(struct context *context)
{
    /* The loop may be over, and the program about to read what others have computed. */
    if (worker.mode == RECORDING && !flow.frame && !is_routine(context->pc))
        task_leave_gap_to_home(context, false);
    /* Until a worker has seen how instances end, any read could be of an unknown suspect. */
    if (worker.mode != RECORDING || pages_task > worker.cautious_until ||
        worker.claim->end > worker.claim->start + 1)
        return;
    uint64_t work_ns = work_so_far();
    if (work_ns >= max(WORTH_CAUTION_NS, earlier_work_ns / CAUTION_SHARE) &&
        work_ns / CAUTION_TO_COST >=
            CUT_PAGE_NS * pages_in_use() + CUT_FRESH_PAGE_NS * fresh_pages_in_use())
        record_cut(context);
}

uint64_t worker_task_ns(void)
{
    return worker.mode == SCOUTING ? 0 : os_clock(CLOCK_MONOTONIC) - worker.claim->began_ns;
}

void worker_meet_suspect(struct context *context)
{
    if (worker.mode != RECORDING ||
        work_so_far() < max(WORTH_A_CUT_NS, earlier_work_ns / WORTH_A_CUT_SHARE))
        return;
    if (flow.frame && context->pc == schedule->tactics.doomed_at)
        task_leave_end_to_home(context);
    if (flow.frame)
        record_cut(context);
    else
        task_leave_gap_to_home(context, false);
}
