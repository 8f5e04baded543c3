/*
 * cool-off.c - an example of a policy plug-in: pause after failures in a row.
 *
 *     cc -shared -fPIC -o cool-off.so cool-off.c
 *     bop run --policy ./cool-off.so,failures=2,pause=50 PROGRAM
 */
#include <bop/policy.h>

struct state {
    uint64_t tolerated, pause; /* the parameters */
    uint64_t failures;         /* in a row */
};

static void start(void *opaque, const double *values)
{
    struct state *state = opaque;
    state->tolerated = (uint64_t)values[0];
    state->pause = (uint64_t)values[1];
}

static uint64_t decide(void *opaque, const struct bop_situation *situation)
{
    (void)situation;
    struct state *state = opaque;
    if (state->failures < state->tolerated)
        return 0;
    state->failures = 0;
    return state->pause;
}

static void record(void *opaque, const struct bop_outcome *outcome)
{
    struct state *state = opaque;
    state->failures = outcome->success ? 0 : state->failures + 1;
}

static const struct bop_parameter parameters[] = {
    {.name = "failures", .preset = 3, .lowest = 1, .highest = 100},
    {.name = "pause", .preset = 20, .lowest = 1, .highest = 10000},
};

const struct bop_policy bop_policy = {
    .version = BOP_POLICY_VERSION,
    .name = "cool-off",
    .parameters = parameters,
    .parameter_count = sizeof parameters / sizeof *parameters,
    .state_size = sizeof(struct state),
    .start = start,
    .decide = decide,
    .record = record,
};
