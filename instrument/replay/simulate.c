/*
 * simulate.c - runs a policy over a trace.
 *
 * A trace has no times, so they are nominal: a success saves the length of one
 * instance and a failure wastes it. Each outcome is reported at once.
 */
#include "simulate.h"

#include <stdalign.h>

enum { INSTANCE_NS = 1000000 };

static const struct bop_situation situation = {.instance_ns = INSTANCE_NS};
static const struct bop_outcome success = {
    .success = true, .instances = 1, .saved_ns = INSTANCE_NS};
static const struct bop_outcome failure = {.instances = 1, .wasted_ns = INSTANCE_NS};

double simulate(const struct policy_choice *choice, const struct trace *trace, char *decisions)
{
    const struct bop_policy *policy = choice->policy;
    alignas(max_align_t) unsigned char state[BOP_POLICY_MAX_STATE] = {0};
    if (policy->start)
        policy->start(state, choice->values);

    size_t matches = 0;
    uint64_t declined = 0;
    for (size_t i = 0; i < trace->length; i++) {
        if (declined == 0)
            declined = policy->decide(state, &situation);
        bool speculated = declined == 0, profitable = trace->outcomes[i] == '1';
        if (!speculated)
            declined--;
        else if (policy->record)
            policy->record(state, profitable ? &success : &failure);
        matches += speculated == profitable;
        if (decisions)
            decisions[i] = speculated ? '1' : '0';
    }
    if (decisions)
        decisions[trace->length] = '\0';
    return (double)matches / (double)trace->length;
}
