/*
 * chaos.h - makes rare events common, for tests.
 *
 * With BOP_CHAOS set to a seed, segments are cut and taken over at random
 * instructions, guesses go wrong, pages are shared and opened at random, and
 * workers are stopped and killed. The program's result must not change.
 */
#ifndef BOP_CHAOS_H
#define BOP_CHAOS_H

#include "os.h"

/* 0 while chaos is off. */
extern uint64_t chaos_state;

static inline uint64_t chaos_number(void)
{
    chaos_state ^= chaos_state << 13;
    chaos_state ^= chaos_state >> 7;
    chaos_state ^= chaos_state << 17;
    return chaos_state >> 8;
}

static inline bool chaos_one_in(unsigned odds)
{
    return chaos_state && chaos_number() % odds == 0;
}

/* Any `seed` turns chaos on. Each process stirs in one of its own. */
static inline void chaos_stir(uint64_t seed)
{
    chaos_state = (chaos_state + seed + 1) * UINT64_C(0x9e3779b97f4a7c15) | 1;
}

#endif
