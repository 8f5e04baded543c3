/*
 * The runtime must not read the time through a library of the program's.
 * library: ticks.c
 * libs: -lticks
 */
#include <time.h>

#include <bop.h>

#include "work.h"

enum { N = 40 };
static uint64_t out[N];

int main(void)
{
    struct timespec now;
    for (int i = 0; i < N; i++) {
        BeginPPR();
        out[i] = work(i, 2000);
        EndPPR();
    }
    clock_gettime(CLOCK_REALTIME, &now);
    printf("%ld.%09ld\n", (long)now.tv_sec, now.tv_nsec);
    show("out", out, N);
    return 0;
}
