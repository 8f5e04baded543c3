/*
 * Most of the work lies between the instances. The cure moves it into them.
 * kind: between-instances
 * remedy: into the region
 */
#include <bop.h>

#include "planted.h"

int main(void)
{
    for (int i = 0; i < COUNT; i++) {
#ifndef CURED
        uint64_t prepared = work(i, MICROS);
#endif
        BeginPPR();
#ifdef CURED
        uint64_t prepared = work(i, MICROS);
#endif
        results[i] = work(prepared, MICROS / 20);
        EndPPR();
    }
    return finish();
}
