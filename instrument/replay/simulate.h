/*
 * simulate.h - runs a policy over a trace.
 */
#ifndef BOP_REPLAY_SIMULATE_H
#define BOP_REPLAY_SIMULATE_H

#include "policy/choice.h"
#include "trace.h"

/*
 * Returns the accuracy: the share of instances that were speculated if and only
 * if they were profitable. Unless `decisions` is NULL, it receives a string as
 * long as the trace, with '1' for each instance speculated and '0' for the rest.
 */
double simulate(const struct policy_choice *choice, const struct trace *trace, char *decisions);

#endif
