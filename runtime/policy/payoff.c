/*
 * payoff.c - speculates while the time saved is worth the CPU time wasted.
 *
 * Each outcome is valued at `worth` times the time saved, less the CPU time
 * wasted. A region spends those earnings on failures. With none left it rests,
 * for long enough that the next probe is a small share of the time between.
 */
#include "choice.h"

enum {
    /* Failures in a row that a region with a good record may suffer. */
    CREDIT_IN_LOSSES = 4,
    /* A rest lasts this many times what the last probe lost, doubling up to the limit. */
    SHORTEST_REST = 4,
    LONGEST_REST = 256,
    /* Watched data must stay unchanged for this many instances to end a rest. */
    CALM_ENOUGH = 3,
    /* Shorter instances are not looked at one by one during a rest. */
    WATCHABLE_NS = 100000,
};

struct state {
    double worth;
    double credit;     /* in nanoseconds of CPU time */
    double rest_ns;    /* what remains of the current rest */
    double rest_ratio; /* of the next rest to the loss that causes it */
    unsigned outcomes;
    bool woke_early;
};

static void start(void *opaque, const double *values)
{
    *(struct state *)opaque = (struct state){.worth = values[0], .rest_ratio = SHORTEST_REST};
}

static uint64_t decide(void *opaque, const struct bop_situation *situation)
{
    struct state *state = opaque;
    if (state->rest_ns <= 0)
        return 0;
    double length = situation->instance_ns ? (double)situation->instance_ns : WATCHABLE_NS;
    if (situation->watching && situation->calm >= CALM_ENOUGH && !state->woke_early) {
        state->woke_early = true;
        state->rest_ns = 0;
        return 0;
    }
    /* Rest in steps, since the instances may grow longer meanwhile. */
    double step_ns = length >= WATCHABLE_NS ? length : state->rest_ns / 4 + WATCHABLE_NS;
    state->rest_ns -= step_ns;
    return (uint64_t)(step_ns / length);
}

static void record(void *opaque, const struct bop_outcome *outcome)
{
    struct state *state = opaque;
    double value = state->worth * (double)outcome->saved_ns - (double)outcome->wasted_ns;
    state->outcomes++;
    if (value > 0) {
        double limit = CREDIT_IN_LOSSES * (double)outcome->saved_ns;
        if (state->credit + value < limit) {
            state->credit += value;
        } else {
            state->credit = state->credit > limit ? state->credit : limit;
            state->rest_ratio = SHORTEST_REST;
            state->woke_early = false;
        }
        state->rest_ns = 0;
        return;
    }
    state->credit += value;
    if (state->credit >= 0)
        return;
    state->credit = 0;
    /* The first failures teach the runtime which data the instances share. */
    if (state->outcomes <= CREDIT_IN_LOSSES)
        return;
    state->rest_ns = -value * state->rest_ratio;
    if (state->rest_ratio < LONGEST_REST)
        state->rest_ratio *= 2;
}

static const struct bop_parameter parameters[] = {{"worth", 2, 0.01, 1000}};

const struct bop_policy policy_payoff = {
    .version = BOP_POLICY_VERSION,
    .name = "payoff",
    .parameters = parameters,
    .parameter_count = sizeof parameters / sizeof *parameters,
    .state_size = sizeof(struct state),
    .start = start,
    .decide = decide,
    .record = record,
};
