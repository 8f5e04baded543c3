/*
 * A seed that each instance advances first. The cure advances it before the region.
 * kind: dependence
 * name: seed
 * storage: static
 * remedy: before BeginPPR()
 */
#include <bop.h>

#include "planted.h"

uint64_t seed = 1;

int main(void)
{
    for (int i = 0; i < COUNT; i++) {
#ifdef CURED
        uint64_t mine = seed = seed * 69069 + 1;
#endif
        BeginPPR();
#ifndef CURED
        uint64_t mine = seed = seed * 69069 + 1; /* read, written */
#endif
        results[i] = work(mine, MICROS);
        EndPPR();
    }
    return finish();
}
