/*
 * sweep.c - searches for the parameters with which a policy predicts a trace best.
 *
 * Varies one parameter at a time until none improves, which stays quick with
 * many parameters but may miss a better combination elsewhere.
 */
#include "sweep.h"

#include <stdio.h>
#include <stdlib.h>

enum { EVEN_STEPS = 20, SHRINKING_STEPS = 40, CANDIDATES = EVEN_STEPS + 1 + SHRINKING_STEPS };

/* Even steps across the range, then ever finer ones towards its low end. */
static double candidate(const struct bop_parameter *parameter, int index)
{
    double share = index <= EVEN_STEPS ? (double)index / EVEN_STEPS : 1.0 / EVEN_STEPS;
    for (int i = EVEN_STEPS; i < index; i++)
        share *= 0.75;
    /* Rounded, so that the value is one that people can type. */
    char text[32];
    (void)snprintf(text, sizeof text, "%.3g",
                   parameter->lowest + share * (parameter->highest - parameter->lowest));
    return strtod(text, NULL);
}

static double improve(struct policy_choice *choice, size_t which, const struct trace *trace,
                      double best)
{
    const struct bop_parameter *parameter = &choice->policy->parameters[which];
    for (int index = 0; index < CANDIDATES; index++) {
        struct policy_choice trial = *choice;
        double value = trial.values[which] = candidate(parameter, index);
        if (!(value >= parameter->lowest && value <= parameter->highest))
            continue;
        double accuracy = simulate(&trial, trace, NULL);
        if (accuracy > best) {
            best = accuracy;
            *choice = trial;
        }
    }
    return best;
}

void sweep(struct policy_choice *choice, const struct trace *trace)
{
    double best = simulate(choice, trace, NULL), before;
    do {
        before = best;
        for (size_t which = 0; which < choice->policy->parameter_count; which++)
            best = improve(choice, which, trace, best);
    } while (best > before);
}
