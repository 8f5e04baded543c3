/*
 * Each instance starts by reading a clock. The cure reads it before the region.
 * kind: clock
 * through: clock_gettime
 * remedy: outside the region
 */
#include <bop.h>
#include <time.h>

#include "planted.h"

int main(void)
{
    struct timespec now;
    for (int i = 0; i < COUNT; i++) {
#ifdef CURED
        clock_gettime(CLOCK_MONOTONIC, &now);
#endif
        BeginPPR();
#ifndef CURED
        clock_gettime(CLOCK_MONOTONIC, &now); /* where */
#endif
        results[i] = work(i, MICROS);
        EndPPR();
    }
    return finish();
}
