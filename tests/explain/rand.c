/*
 * Each instance draws a random number first. The cure draws it before the region.
 * kind: dependence
 * through: rand
 * problem: keeps hidden state
 * remedy: Draw the random number before
 */
#include <bop.h>

#include "planted.h"

int main(void)
{
    for (int i = 0; i < COUNT; i++) {
#ifdef CURED
        int drawn = rand();
#endif
        BeginPPR();
#ifndef CURED
        int drawn = rand(); /* read, written */
#endif
        results[i] = work(drawn, MICROS);
        EndPPR();
    }
    return finish();
}
