#include "phase.h"

#include "lore.h"
#include "schedule.h"

/* Shorter phases than these leave workers nothing to do. */
enum { FEWEST_INSTANCES = 4, SHORTEST_NS = 200000, SHORT_PHASES = 3 };

static uint64_t began, length, earlier_length;

uint64_t phase_next(void)
{
    uint64_t next = UINT64_MAX;
    for (unsigned index = 0; index < schedule->lane_count; index++) {
        const struct lane *lane = &schedule->lanes[index];
        if (lane->phase_epoch == schedule->epoch && lane->phase_at > began)
            next = min(next, lane->phase_at);
    }
    return next;
}

void phase_begin(uint64_t instance_ns)
{
    static unsigned short_phases;
    uint64_t next = phase_next();
    earlier_length = length;
    length = began ? excess(next, began) : 0;
    bool is_short = began && (length < FEWEST_INSTANCES || length * instance_ns < SHORTEST_NS);
    began = next;
    short_phases = is_short ? short_phases + 1 : 0;
    lore_note_phase(short_phases < SHORT_PHASES);
}

uint64_t phase_horizon(void)
{
    /* One that seemed long may have been two. */
    return length ? began + (earlier_length ? min(length, earlier_length) : length) : 0;
}
