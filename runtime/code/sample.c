/*
 * sample.c - decides, from what stubs meet now and then, when a fragment is to be
 * rebuilt, made faster or left.
 */
#include <time.h>

#include "fragment.h"
#include "memo.h"
#include "patch.h"
#include "stub.h"

enum {
    /* An emulated instruction goes back to running natively after this many needless runs. */
    IDLE_RUNS = 1000,
    /* Samples for each stub, without the fragment being left, after which it gets memos... */
    SAMPLES_TO_REMEMBER = 16,
    /* ...and after which the stubs that have none stop counting their runs. */
    SAMPLES_TO_SETTLE = 128,
    /* A stub whose samples meet no shared page this many times in a row is taken out. */
    IDLE_SAMPLES = 200,
    /* It takes four times as many for each time that it was needed again within this time. */
    WORTH_REMOVING_NS = 500000,
    MOST_REMOVALS = 4,
    /* A settled fragment is woken now and then, for this many samples. */
    SAMPLES_AWAKE = 12,
    /* Samples in a fragment that may lack newer stubs, which are worth building it again for. */
    SAMPLES_TO_MERGE = 64,
    /* This many samples cost about as much as taking a patch away and putting it back. */
    PATIENCE = 16,
    MOST_RELUCTANT = 5,
    WORTH_LEAVING = 3 * PATIENCE,
};

/* Taking a stub out, or leaving, was a mistake if the program is back this soon. */
void sample_note_return(struct instruction *instruction)
{
    struct fragment *fragment = instruction->fragment;
    if (instruction->profile.removed_ns) {
        bool was_worth_it =
            os_clock(CLOCK_MONOTONIC) - instruction->profile.removed_ns > WORTH_REMOVING_NS;
        instruction->profile.removals =
            (uint16_t)(was_worth_it ? excess(instruction->profile.removals, 1)
                                    : min(instruction->profile.removals + 1, MOST_REMOVALS));
        instruction->profile.removed_ns = 0;
    }
    if (!fragment || !fragment->left_ns)
        return;
    /* At the rate at which it was running, the time away saved this many samples. */
    uint64_t samples = (os_clock(CLOCK_MONOTONIC) - fragment->left_ns) *
                       ((PATIENCE << fragment->reluctance) - PATIENCE / 2) /
                       max(fragment->left_ns - fragment->idle_ns, 1);
    bool is_soon = samples < WORTH_LEAVING;
    fragment->reluctance = is_soon ? (unsigned)min(fragment->reluctance + 1, MOST_RELUCTANT)
                                   : (unsigned)excess(fragment->reluctance, 1);
    fragment->left_ns = 0;
}

static void settle(struct fragment *fragment, bool settled)
{
    if (fragment->is_settled)
        fragment->samples = SAMPLES_TO_SETTLE * fragment->own_stubs - SAMPLES_AWAKE;
    for (struct placed *copy = fragment->copies;
         fragment->is_settled != settled && copy < fragment->copies + fragment->copy_count; copy++)
        if (copy->countdown)
            stub_toggle_countdown(copy->countdown, copy->set_aside, !settled);
    fragment->is_settled = settled;
}

void code_note_new_page(void)
{
    if (fragment_interrupted)
        settle(fragment_interrupted, false);
}

bool code_tick(uintptr_t pc)
{
    struct fragment *fragment = text_is_generated(pc) ? fragment_at((uint8_t *)pc) : NULL;
    if (!fragment)
        return text_is_generated(pc);
    code_forget();
    settle(fragment, false);
    for (size_t i = 0; i < fragment->copy_count; i++)
        if (pc == (uintptr_t)fragment->copies[i].start)
            return false;
    return true;
}

/* The program may come to a stub through the patches of any fragment that has a copy of it. */
static void leave(const struct instruction *instruction)
{
    instruction->fragment->left_ns = os_clock(CLOCK_MONOTONIC);
    for (size_t i = 0; i < fragment_count; i++) {
        struct fragment *fragment = fragments[i];
        if (!fragment_holds(fragment, instruction))
            continue;
        settle(fragment, false);
        fragment->samples = 0;
        for (size_t j = 0; j < fragment->copy_count; j++)
            text_unpatch(fragment->copies[j].instruction);
    }
}

/* Gives memos to the stubs that have been stuck. Returns whether there were any. */
static bool give_memos(const struct fragment *fragment)
{
    bool is_any = false;
    for (size_t i = 0; i < fragment->copy_count; i++) {
        struct instruction *instruction = fragment->copies[i].instruction;
        if (instruction->profile.was_stuck && !instruction->profile.memo &&
            stub_can_remember(instruction)) {
            instruction->profile.memo = memo_new();
            is_any |= instruction->profile.uses_memo = instruction->profile.memo;
        }
    }
    return is_any;
}

bool code_has_memo(const struct instruction *instruction)
{
    return instruction->profile.uses_memo;
}

void code_remember(struct instruction *instruction, struct stretch stretch)
{
    struct fragment *fragment = instruction->fragment;
    if (stretch.distance)
        fragment->shared_memo = instruction->profile.shared_memo = memo_era;
    /* Otherwise no samples would come to show that the stub is idle. */
    if (instruction->profile.shared_memo != memo_era ||
        memo_note(instruction->profile.memo, stretch, instruction->size) ||
        !fragment_has_space(text_module(instruction->address)))
        return;
    instruction->profile.uses_memo = false;
    fragment_build(instruction, fragment, true);
}

bool code_sample(struct instruction *instruction, enum sample sample)
{
    struct fragment *fragment = instruction->fragment;
    /* Accesses that a memo covers give no samples. */
    bool is_covered = fragment->shared_memo == memo_era;
    bool on_shared_page = sample != SAMPLE_IDLE || instruction->profile.shared_memo == memo_era;
    instruction->profile.was_stuck |= sample == SAMPLE_STUCK;
    bool can_build = fragment_has_space(text_module(instruction->address));
    instruction->profile.idle_runs = on_shared_page ? 0 : instruction->profile.idle_runs + 1;
    if (!is_rewritten(instruction)) {
        if (instruction->profile.idle_runs < IDLE_RUNS)
            return false;
        instruction->is_diverted = false;
        leave(instruction);
        return true;
    }
    fragment->idle_samples = on_shared_page || is_covered ? 0 : fragment->idle_samples + 1;
    if (fragment->idle_samples == PATIENCE / 2)
        fragment->idle_ns = os_clock(CLOCK_MONOTONIC);
    if (fragment->idle_samples > (unsigned)PATIENCE << fragment->reluctance) {
        fragment->idle_samples = 0;
        leave(instruction);
        return true;
    }
    if (instruction->profile.idle_runs > (unsigned)IDLE_SAMPLES
                                             << 2 * instruction->profile.removals &&
        !is_call(instruction) && can_build) {
        instruction->profile.removed_ns = os_clock(CLOCK_MONOTONIC);
        instruction->is_diverted = false;
        text_unpatch(instruction);
        fragment_build(instruction, fragment, true);
        return true;
    }
    fragment->samples += sample == SAMPLE_STUCK;
    if (on_shared_page && can_build &&
        (!fragment->is_whole ||
         (fragment->stub_count != stub_count && ++fragment->outdated_samples > SAMPLES_TO_MERGE) ||
         (!instruction->profile.memo &&
          fragment->samples > SAMPLES_TO_REMEMBER * fragment->own_stubs && give_memos(fragment))))
        fragment_build(instruction, fragment, true);
    else if (sample == SAMPLE_STUCK && fragment->samples > SAMPLES_TO_SETTLE * fragment->own_stubs)
        settle(fragment, true);
    return false;
}
