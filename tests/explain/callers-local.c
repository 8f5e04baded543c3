/*
 * A counter in the frame of the marker's caller is updated too early.
 * kind: dependence
 * name: progress.done
 * owner: main
 * remedy: end of the region
 */
#include <bop.h>

#include "planted.h"

struct progress {
    long total, done;
};

static __attribute__((noinline)) void process(struct progress *counts)
{
    for (int i = 0; i < COUNT; i++) {
        BeginPPR();
#ifndef CURED
        counts->done++; /* read, written */
#endif
        results[i] = work(i, MICROS);
#ifdef CURED
        counts->done++;
#endif
        EndPPR();
    }
}
int main(void)
{
    struct progress progress = {COUNT, 0};
    process(opaque(&progress));
    printf("%ld\n", progress.done);
    return finish();
}
