#include "tactics.h"

#include "schedule.h"
#include "stats.h"

enum {
    /* An end is doomed once it has been lost this often, each time within SOON tasks. */
    LOST_ENDS = 6,
    SOON = 6,
    KEEPING_CREDIT = 3,
    KEEPING_TRIES = 2,
};

static struct tactics tactics;

void tactics_publish(void)
{
    if (schedule)
        schedule->tactics = tactics;
}

/*
 * Half an instance may have left scratch data in disarray, so workers undo it. But it may also
 * have made a lasting change, so when undoing leads to a failure, keeping gets its turn.
 */
void tactics_after_take_over(bool has_failed)
{
    static unsigned credit, tries;
    if (credit)
        credit = has_failed ? credit - 1 : (unsigned)min(credit + 1, KEEPING_CREDIT);
    else if (has_failed && tries++ < KEEPING_TRIES)
        credit = 1;
    tactics.keeps_halves = credit;
    tactics_publish();
}

void tactics_note_lost_end(uintptr_t pc)
{
    static uintptr_t last;
    static uint64_t last_task;
    static unsigned losses;
    losses = pc == last && stats.tasks - last_task <= SOON ? losses + 1 : 1;
    last = pc;
    last_task = stats.tasks;
    if (losses != LOST_ENDS)
        return;
    tactics.doomed_at = pc;
    tactics_publish();
}

void tactics_forget_lost_end(void)
{
    tactics.doomed_at = 0;
    tactics_publish();
}
