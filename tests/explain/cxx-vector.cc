/*
 * A vector's element is updated too early.
 * kind: dependence
 * storage: heap
 * remedy: end of the region
 */
#include <bop.h>
#include <vector>

#include "planted.h"

int main()
{
    std::vector<long> counts(100); /* allocated */
    opaque(counts.data());
    for (int i = 0; i < COUNT; i++) {
        BeginPPR();
#ifndef CURED
        counts[7]++; /* read, written */
#endif
        results[i] = work(i, MICROS);
#ifdef CURED
        counts[7]++;
#endif
        EndPPR();
    }
    printf("%ld\n", counts[7]);
    return finish();
}
