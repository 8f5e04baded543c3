/*
 * markers.c - what the markers do in a worker.
 */
#include <bop.h>

#include "track/pages.h"
#include "worker.h"

static bool has_more_instances(void)
{
    return flow.instance + 1 < worker.claim->end && !task_is_wanted() && !worker.lane->phase_at;
}

/* Whether the open segment goes on past the end of this instance. */
static bool runs_on(void)
{
    return record_can_run_on() && has_more_instances();
}

/* Answers a marker that neither begins nor ends a segment, and needs no decision. */
struct quick markers_quick(enum hook hook, uintptr_t site_address, uintptr_t frame, uintptr_t sp)
{
    const struct bop_site_ *site = (const struct bop_site_ *)site_address;
    if (worker.mode == GUESSING)
        task_abandon();
    if (hook == HOOK_bop_end) {
        if (worker.mode == RECORDING && flow_is_ending(frame) && !runs_on())
            return (struct quick){0};
        flow_end(frame);
        return (struct quick){BOP_RUN_, true};
    }
    if (flow_is_nested(site, frame)) {
        flow_begin_nested(frame);
        return (struct quick){BOP_RUN_, true};
    }
    if (worker.mode == RECORDING && !runs_on())
        return (struct quick){0};
    unsigned long pad = flow_pad(frame, sp);
    if (pad)
        return (struct quick){pad, true};
    if (worker.mode == SCOUTING && (flow.instance + 1 >= worker.target || task_is_wanted()))
        return (struct quick){0};
    flow_begin(site, frame);
    return (struct quick){worker.mode == SCOUTING ? BOP_SKIP_ : BOP_RUN_, true};
}

/* Returns false if the marker needs a decision. Any segment has then been ended. */
static bool pass_marker(struct context *context, enum hook hook)
{
    uintptr_t site = context_argument(context, 0), frame = context_argument(context, 1);
    uintptr_t sp = context_caller_sp(context);
    struct quick quick = markers_quick(hook, site, frame, sp);
    if (!quick.is_done && worker.mode == RECORDING) {
        if (!record_end(context, AT_MARKER, true))
            task_abandon();
        worker.mode = SCOUTING;
        worker.target = 0;
        worker.cautious_until = (uint32_t)min(worker.cautious_until, pages_task + 1);
        if (!has_more_instances())
            claim_finish();
        quick = markers_quick(hook, site, frame, sp);
    }
    if (quick.is_done)
        worker_return(context, quick.result);
    return quick.is_done;
}

void markers_begin(struct context *context)
{
    if (pass_marker(context, HOOK_bop_begin))
        return;
    flow_begin((const struct bop_site_ *)context_argument(context, 0),
               context_argument(context, 1));
    worker_return(context, BOP_RUN_);
    context_complete(context, true);
    task_arrive(context);
}

void markers_end(struct context *context)
{
    pass_marker(context, HOOK_bop_end);
}
