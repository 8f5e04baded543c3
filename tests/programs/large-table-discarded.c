/* Instances see zeros where an earlier one has discarded part of a large table. */
#define _GNU_SOURCE
#include <sys/mman.h>

#include <bop.h>

#include "work.h"

enum { N = 90, PARTS = 16, PART_SIZE = 256 << 10 };

static uint64_t out[N];

int main(void)
{
    unsigned char *table =
        mmap(NULL, PARTS * PART_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(table != MAP_FAILED);
    for (size_t k = 0; k < PARTS * PART_SIZE; k += 512)
        table[k] = 1;
    for (int i = 0; i < N; i++) {
        BeginPPR();
        uint64_t h = 0;
        for (size_t part = 0; part < PARTS; part++)
            h = 2 * h + table[part * PART_SIZE];
        out[i] = work(h, 1000);
        if (i % 7 == 6)
            REQUIRE(madvise(table + i / 7 * PART_SIZE, PART_SIZE, MADV_DONTNEED) == 0);
        EndPPR();
    }
    show("out", out, N);
    return 0;
}
