/*
 * payoff.c - speculates while the time saved is worth the CPU time wasted.
 *
 * Each outcome is valued at `worth` times the time saved, less the CPU time
 * wasted. A region spends those earnings on failures. With none left it rests,
 * for longer after each probe that fails, so that probes stay a small share of
 * the time. A rest ends early when the data that caused it stops changing.
 */
#include "choice.h"

enum {
    /* Failures in a row that a region with a good record may suffer. */
    CREDIT_IN_LOSSES = 6,
    /* Failures in a row that are forgiven because the runtime has learned from them. */
    FREE_FAILURES = 4,
    /* The first successes after a fork carry its cost, so this many are not yet judged. */
    WARMING_OUTCOMES = 4,
    /* A rest lasts up to this many times what the last probe lost... */
    LONGEST_REST = 96,
    /* ...and longer still if watched data will show when it should end. */
    LONGEST_WATCHED_REST = 512,
    /* Watched data must stay unchanged for this many instances to end a rest, and twice as many
       after each false dawn. */
    CALM_ENOUGH = 2,
    /* Shorter instances are not looked at one by one during a rest. */
    WATCHABLE_NS = 500000,
    /* A fork is risked if it is petty, or gains and this share of the run so far cover it... */
    PETTY_NS = 1500000,
    PROBING_SHARE = 100,
    /* ...or this many instances would repay it. */
    SOON_REPAID = 4,
    /* Beyond its first outcome, a region that has yet to earn may lose this much and that share. */
    ALLOWANCE_NS = 2000000,
};

struct state {
    double worth;
    double credit;     /* in nanoseconds of CPU time */
    double rest_ns;    /* what remains of the current rest */
    double rest_ratio; /* of the next rest to the loss that causes it */
    double debt;       /* what a probe has lost while warming up */
    double floor_ns;   /* the lowest that the program's gains may fall to on its account */
    unsigned free_failures, warming;
    uint64_t calm_needed;
    bool is_watching, has_outcome, has_earned;
};

static double smaller(double a, double b)
{
    return a < b ? a : b;
}

static void start(void *opaque, const double *values)
{
    *(struct state *)opaque = (struct state){.worth = values[0],
                                             .rest_ratio = 1,
                                             .free_failures = FREE_FAILURES,
                                             .warming = WARMING_OUTCOMES,
                                             .calm_needed = CALM_ENOUGH};
}

/* A fork costs in proportion to the program's memory, so a large program gets few tries. */
static bool can_afford_start(const struct bop_situation *situation)
{
    int64_t spare_ns = situation->gained_ns + (int64_t)(situation->elapsed_ns / PROBING_SHARE);
    return situation->start_ns <= PETTY_NS + (spare_ns > 0 ? (uint64_t)spare_ns : 0) ||
           situation->start_ns <= SOON_REPAID * situation->instance_ns;
}

static bool can_afford_probe(const struct state *state, const struct bop_situation *situation)
{
    return state->credit > 0 ||
           (double)situation->gained_ns + (double)situation->elapsed_ns / PROBING_SHARE >=
               state->floor_ns;
}

static uint64_t decide(void *opaque, const struct bop_situation *situation)
{
    struct state *state = opaque;
    state->is_watching = situation->watching;
    if (!state->has_outcome)
        state->floor_ns = (double)situation->gained_ns - ALLOWANCE_NS;
    if (state->rest_ns > 0 && situation->watching && situation->calm >= state->calm_needed) {
        state->calm_needed = 2 * situation->calm;
        state->rest_ns = 0;
    }
    if (state->rest_ns <= 0 && can_afford_start(situation) && can_afford_probe(state, situation)) {
        state->warming = situation->start_ns ? WARMING_OUTCOMES : state->warming;
        return 0;
    }
    /* Rest in steps, since the instances may grow longer meanwhile. */
    double length = situation->instance_ns ? (double)situation->instance_ns : WATCHABLE_NS;
    double step_ns = length >= WATCHABLE_NS ? length : state->rest_ns / 8 + WATCHABLE_NS;
    state->rest_ns -= smaller(step_ns, state->rest_ns);
    return (uint64_t)(step_ns / length);
}

static void earn(struct state *state, double value, double saved_ns)
{
    double limit = CREDIT_IN_LOSSES * saved_ns;
    if (state->credit < limit)
        state->credit = smaller(state->credit + value, limit);
    state->rest_ratio = state->credit >= limit ? 1 : (state->rest_ratio + 1) / 2;
    state->has_earned |= state->credit >= limit;
    state->rest_ns = 0;
    state->calm_needed = CALM_ENOUGH;
    state->free_failures += state->credit >= limit && state->free_failures < FREE_FAILURES;
}

static void pay(struct state *state, double loss_ns)
{
    state->credit -= loss_ns;
    if (state->credit >= 0)
        return;
    state->credit = 0;
    state->rest_ns += loss_ns * state->rest_ratio;
    double growth = state->is_watching || !state->has_earned ? 3 : 1.6;
    state->rest_ratio = smaller(growth * state->rest_ratio,
                                state->is_watching ? LONGEST_WATCHED_REST : LONGEST_REST);
}

static void record(void *opaque, const struct bop_outcome *outcome)
{
    struct state *state = opaque;
    double value = state->worth * (double)outcome->saved_ns - (double)outcome->wasted_ns;
    if (!state->has_outcome)
        state->floor_ns += smaller((double)outcome->saved_ns, 0);
    state->has_outcome = true;
    if (value <= 0 && outcome->success && state->warming) {
        state->warming--;
        state->debt -= value;
        return;
    }
    if (value > 0)
        earn(state, value, (double)outcome->saved_ns);
    else if (outcome->was_instructive && state->free_failures)
        state->free_failures--;
    else
        pay(state, state->debt - value);
    state->debt = 0;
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
