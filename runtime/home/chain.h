/*
 * chain.h - adopts one segment after another, making the calls between them.
 */
#ifndef BOP_HOME_CHAIN_H
#define BOP_HOME_CHAIN_H

#include "segment.h"

/* Returns only if the first segment is not valid. */
void chain_run(const struct segment *segment, struct context *context);

/* A marker has stopped the program, so a call that is being made leads nowhere. */
void chain_interrupt(void);

#endif
