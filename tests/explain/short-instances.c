/*
 * Millions of instances of a few nanoseconds each. The cure marks the outer loop.
 * kind: short-instances
 * remedy: outer loop
 */
#include <bop.h>

#include "planted.h"

enum { STEPS = 100000 };

static inline uint64_t mix(uint64_t x)
{
    for (int round = 0; round < 8; round++)
        x = (x ^ x >> 29) * UINT64_C(0xbf58476d1ce4e5b9);
    return x;
}

int main(void)
{
    for (int i = 0; i < COUNT; i++) {
        uint64_t sum = 0;
#ifdef CURED
        BeginPPR();
        for (int step = 0; step < STEPS; step++)
            sum = mix(sum + step + i);
        results[i] = sum;
        EndPPR();
#else
        for (int step = 0; step < STEPS; step++) {
            BeginPPR();
            sum = mix(sum + step + i);
            EndPPR();
        }
        results[i] = sum;
#endif
    }
    return finish();
}
