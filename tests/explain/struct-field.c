/*
 * A field that is updated too early.
 * kind: dependence
 * name: totals.calls
 * remedy: end of the region
 */
#include <bop.h>

#include "planted.h"

struct {
    long limit, calls, errors;
} totals;

int main(void)
{
    for (int i = 0; i < COUNT; i++) {
        BeginPPR();
#ifndef CURED
        totals.calls++; /* read, written */
#endif
        results[i] = work(i, MICROS);
#ifdef CURED
        totals.calls++;
#endif
        EndPPR();
    }
    printf("%ld\n", totals.calls);
    return finish();
}
