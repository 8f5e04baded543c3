/*
 * plan.h - what home does when a marker stops the program, and when the next will.
 */
#ifndef BOP_HOME_PLAN_H
#define BOP_HOME_PLAN_H

#include "region.h"
#include "schedule.h"

struct plan {
    struct region *region; /* of the last instance */
    bool is_declined;      /* by an earlier decision */
    bool is_speculating;   /* as last decided */
    uint64_t next_decision, next_stop;
    uint32_t requests; /* as last seen */
    /* While a task is in hand, the position that workers see stays at its start. */
    bool holds_position;
};

extern struct plan plan;

/* Accounts for the instances that home has run itself since it was last stopped. */
void plan_note_run(uint64_t next_instance);

static inline void plan_publish_position(void)
{
    if (!plan.holds_position)
        atomic_store_explicit(&schedule->position, flow.instance, memory_order_relaxed);
}

#endif
