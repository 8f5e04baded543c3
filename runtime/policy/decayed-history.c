/*
 * decayed-history.c - speculates while a decaying average of successes is high.
 *
 * From Jiang and Shen, "Adaptive Software Speculation for Enhancing the
 * Cost-Efficiency of Behavior-Oriented Parallelization" (ICPP 2008).
 *
 * Every outcome resets `skipped`. If only a success did, a long failing phase
 * would end up with every instance speculated.
 */
#include "choice.h"

struct state {
    double gamma, beta, threshold;
    double gain;
    uint64_t skipped;
};

static void start(void *opaque, const double *values)
{
    *(struct state *)opaque =
        (struct state){.gamma = values[0], .beta = values[1], .threshold = values[2], .gain = 1};
}

/* Rounds down, which leaves a borderline instance to the comparison in decide(). */
static uint64_t skips_to_cover(double shortfall, double beta)
{
    if (shortfall >= beta * POLICY_LONGEST_DECLINE)
        return POLICY_LONGEST_DECLINE;
    return shortfall > beta ? (uint64_t)(shortfall / beta) : 1;
}

static uint64_t decide(void *opaque, const struct bop_situation *situation)
{
    (void)situation;
    struct state *state = opaque;
    double score = state->gain + (double)state->skipped * state->beta;
    if (score > state->threshold)
        return 0;
    uint64_t declined = skips_to_cover(state->threshold - score, state->beta);
    state->skipped += declined;
    return declined;
}

static void record(void *opaque, const struct bop_outcome *outcome)
{
    struct state *state = opaque;
    state->gain = state->gamma * outcome->success + (1 - state->gamma) * state->gain;
    state->skipped = 0;
}

static const struct bop_parameter parameters[] = {
    {"gamma", 0.4, 0, 1},
    {"beta", 0.0075, 0, 1},
    {"threshold", 0.25, 0, 1},
};

const struct bop_policy policy_decayed_history = {
    .version = BOP_POLICY_VERSION,
    .name = "decayed-history",
    .parameters = parameters,
    .parameter_count = sizeof parameters / sizeof *parameters,
    .state_size = sizeof(struct state),
    .start = start,
    .decide = decide,
    .record = record,
};
