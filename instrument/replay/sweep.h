/*
 * sweep.h - searches for the parameters with which a policy predicts a trace best.
 */
#ifndef BOP_REPLAY_SWEEP_H
#define BOP_REPLAY_SWEEP_H

#include "simulate.h"

/* Starts from the values in `choice`, and changes them only for more accurate ones. */
void sweep(struct policy_choice *choice, const struct trace *trace);

#endif
