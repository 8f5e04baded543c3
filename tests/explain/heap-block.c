/*
 * A counter on the heap, beside another block from the same function, is updated too early.
 * kind: dependence
 * storage: heap
 * remedy: end of the region
 */
#include <bop.h>

#include "planted.h"

static __attribute__((noinline)) long *new_counter(void)
{
    long *counter = calloc(1, sizeof *counter);
    REQUIRE(counter);
    return opaque(counter);
}

int main(void)
{
    long *errors = new_counter();
    long *calls = new_counter(); /* allocated */
    for (int i = 0; i < COUNT; i++) {
        BeginPPR();
#ifndef CURED
        ++*calls; /* read, written */
#endif
        results[i] = work(i, MICROS);
#ifdef CURED
        ++*calls;
#endif
        EndPPR();
    }
    printf("%ld %ld\n", *calls, *errors);
    free(calls);
    free(errors);
    return finish();
}
