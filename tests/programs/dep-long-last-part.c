/*
 * Each instance ends by merging into a table, which no worker can do ahead of time. The part
 * before that is still adopted, and every merge happens once.
 * adoption: 20%
 */
#include <bop.h>

#include "work.h"

enum { N = 500, BINS = 2048 };

static uint64_t bins[BINS];

static __attribute__((noinline)) void merge(uint64_t seed)
{
    for (int k = 0; k < BINS; k++)
        bins[k] += seed = (seed ^ bins[k]) * 0x9e3779b97f4a7c15 + k;
    bins[0] = work(bins[BINS - 1], 60);
}

int main(void)
{
    for (int i = 0; i < N; i++) {
        BeginPPR();
        merge(work(i, 700));
        EndPPR();
    }
    printf("%016" PRIx64 "\n", checksum(bins, sizeof bins));
    return 0;
}
