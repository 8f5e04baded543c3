/*
 * last-value.c - backs off exponentially while speculation keeps failing.
 *
 * From Jiang and Shen, "Adaptive Software Speculation for Enhancing the
 * Cost-Efficiency of Behavior-Oriented Parallelization" (ICPP 2008).
 */
#include "choice.h"

struct state {
    double alpha;
    double penalty; /* the next failure skips the whole part of this */
    uint64_t skip_count;
};

static void start(void *opaque, const double *values)
{
    *(struct state *)opaque = (struct state){.alpha = values[0], .penalty = 1};
}

static uint64_t decide(void *opaque, const struct bop_situation *situation)
{
    (void)situation;
    struct state *state = opaque;
    uint64_t declined = state->skip_count;
    state->skip_count = 0;
    return declined;
}

static void record(void *opaque, const struct bop_outcome *outcome)
{
    struct state *state = opaque;
    if (outcome->success) {
        state->penalty = 1;
        return;
    }
    state->skip_count = (uint64_t)state->penalty;
    state->penalty *= state->alpha;
    if (state->penalty > POLICY_LONGEST_DECLINE)
        state->penalty = POLICY_LONGEST_DECLINE;
}

static const struct bop_parameter parameters[] = {{"alpha", 1.4, 1, 1000}};

const struct bop_policy policy_last_value = {
    .version = BOP_POLICY_VERSION,
    .name = "last-value",
    .parameters = parameters,
    .parameter_count = sizeof parameters / sizeof *parameters,
    .state_size = sizeof(struct state),
    .start = start,
    .decide = decide,
    .record = record,
};
