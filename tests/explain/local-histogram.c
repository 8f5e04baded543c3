/*
 * Every step of an instance counts in a histogram. The cure counts apart and adds up last.
 * kind: dependence
 * name: histogram[]
 * storage: local
 * remedy: declared inside the region
 */
#include <bop.h>

#include "planted.h"

enum { BINS = 256, STEPS = 500 };

int main(void)
{
    int histogram[BINS] = {0};
    for (int i = 0; i < COUNT; i++) {
        BeginPPR();
#ifdef CURED
        int own[BINS] = {0};
        for (int step = 0; step < STEPS; step++)
            own[work(i * STEPS + step, MICROS / STEPS) % BINS]++;
        for (int bin = 0; bin < BINS; bin++)
            histogram[bin] += own[bin];
#else
        for (int step = 0; step < STEPS; step++)
            histogram[work(i * STEPS + step, MICROS / STEPS) % BINS]++; /* read, written */
#endif
        EndPPR();
    }
    results[0] = checksum(histogram, sizeof histogram);
    return finish();
}
