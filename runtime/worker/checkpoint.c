/*
 * checkpoint.c - markers that a worker can go back to.
 *
 * It goes back to take back a body that it abandons, and to receive home's
 * state at an instance that it has already scouted past.
 */
#include <string.h>

#include "files.h"
#include "track/journal.h"
#include "track/pages.h"
#include "track/stack.h"
#include "worker.h"

enum { MAX_CHECKPOINTS = 4 * MAX_CLAIMS };

struct checkpoint {
    unsigned char context[CALL_CONTEXT_SIZE];
    struct flow flow;
    struct gap_cursors cursors;
    journal_mark mark;
    struct file_states files;
};

/* Numbered; those from `first` up to `end` are in use. */
static struct checkpoint *checkpoints[MAX_CHECKPOINTS], *spare[MAX_CHECKPOINTS];
static uint64_t first, end;
static size_t spare_count;

static struct checkpoint *at(uint64_t number)
{
    return checkpoints[number % MAX_CHECKPOINTS];
}

static void drop_first(void)
{
    spare[spare_count++] = at(first++);
}

static void drop_last(void)
{
    spare[spare_count++] = at(--end);
}

void checkpoint_take(struct context *context)
{
    record_nothing();
    stack_at_marker(context_sp(context));
    if (first != end && at(end - 1)->flow.instance == flow.instance)
        drop_last();
    if (end - first == MAX_CHECKPOINTS)
        drop_first();
    struct checkpoint *checkpoint =
        spare_count ? spare[--spare_count] : private_allocate(sizeof *checkpoint);
    checkpoints[end++ % MAX_CHECKPOINTS] = checkpoint;
    memcpy(checkpoint->context, context, sizeof checkpoint->context);
    checkpoint->flow = flow;
    checkpoint->cursors = gap_cursors;
    checkpoint->mark = journal_now();
    files_save(&checkpoint->files);
}

void checkpoint_prune(uint64_t instance)
{
    while (end - first > 1 && at(first + 1)->flow.instance <= instance)
        drop_first();
    journal_forget_before(at(first)->mark);
}

static void poke_stack(uintptr_t address, const void *bytes, size_t size)
{
    if (range_holds(flow_stack, address))
        pages_poke(address, bytes, size);
}

void checkpoint_restore(struct context *context, uint64_t instance, bool stack_only)
{
    while (first != end && at(end - 1)->flow.instance > instance)
        drop_last();
    if (first == end)
        worker_give_up();
    const struct checkpoint *checkpoint = at(end - 1);
    record_nothing();
    memcpy(context, checkpoint->context, sizeof checkpoint->context);
    context_install(context);
    stack_at_marker(context_sp(context));
    journal_undo(checkpoint->mark, stack_only ? poke_stack : pages_poke);
    flow = checkpoint->flow;
    gap_cursors = checkpoint->cursors;
    files_restore(&checkpoint->files);
}

void checkpoint_correct(struct context *context)
{
    const struct correction *correction = &schedule->correction;
    struct entry ours, homes;
    context_entry(context, &ours);
    context_entry(&correction->outset.context, &homes);
    if (flow.instance != correction->outset.flow.instance ||
        !entries_agree_on_place(&ours, &homes)) {
        if (schedule->epoch != worker.epoch) /* the correction is being replaced */
            return;
        flow.instance = 0;
        worker_give_up();
    }
    record_nothing();
    memcpy(context, &correction->outset.context, CALL_CONTEXT_SIZE);
    context_install(context);
    flow = correction->outset.flow;
    gap_cursors = correction->cursors;
    files_correct(correction->offsets);
    lease_learn(&schedule->lore);
    pages_poke_copies(correction->pages, min(correction->page_count, COUNT_OF(correction->pages)));
    pages_poke_copies(correction->outset.frame, COUNT_OF(correction->outset.frame));
    while (first != end)
        drop_last();
    checkpoint_take(context);
}
