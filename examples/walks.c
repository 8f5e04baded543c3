/*
 * walks.c - the example of docs/guide.md: how far do random walks stray?
 *
 * This is the slow version. The guide changes it step by step.
 */
#include <bop.h>
#include <stdio.h>
#include <stdlib.h>

enum { WALKS = 500, STEPS = 500000, LEGS = 100, BINS = 8, BIN_WIDTH = 100 };

static int visits[BINS];

/* Returns where one leg of a walk ends. */
static int walk_leg(int position, unsigned long long *state)
{
    for (int step = 0; step < STEPS / LEGS; step++) {
        *state = *state * 6364136223846793005u + 1442695040888963407u;
        position += *state >> 63 ? 1 : -1;
    }
    return position;
}

static int bin_of(int position)
{
    int bin = abs(position) / BIN_WIDTH;
    return bin < BINS ? bin : BINS - 1;
}

int main(void)
{
    for (int walk = 0; walk < WALKS; walk++) {
        BeginPPR();
        unsigned long long state = rand();
        int position = 0;
        for (int leg = 0; leg < LEGS; leg++) {
            position = walk_leg(position, &state);
            visits[bin_of(position)]++;
        }
        EndPPR();
    }
    for (int bin = 0; bin < BINS; bin++)
        printf("%4d and more: %d\n", bin * BIN_WIDTH, visits[bin]);
    return 0;
}
