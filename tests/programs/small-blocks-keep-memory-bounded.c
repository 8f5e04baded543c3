/* When each of many instances keeps a small block, the peak resident size stays within twice the
 * blocks' size and a constant. The call in each instance makes it a segment of its own.
 *
 * adoption: 10% */
#define _GNU_SOURCE
#include <sys/resource.h>

#include <bop.h>

#include "work.h"

enum { N = 30000, BLOCK_COST = 32, CONSTANT = 24 << 20 };

static uint64_t *blocks[N];

static long peak_bytes(void)
{
    struct rusage usage;
    REQUIRE(getrusage(RUSAGE_SELF, &usage) == 0);
    return usage.ru_maxrss << 10;
}

int main(void)
{
    long before = peak_bytes();
    uint64_t sum = 0;
    for (int i = 0; i < N; i++) {
        BeginPPR();
        uint64_t *block = malloc(sizeof *block);
        REQUIRE(block);
        *block = work(i, 25);
        blocks[i] = block;
        putc('.', stdout);
        EndPPR();
    }
    for (int i = 0; i < N; i++)
        sum = sum * 31 + *blocks[i];
    show("sum", &sum, 1);
    long growth = peak_bytes() - before;
    if (growth > 2 * N * BLOCK_COST + CONSTANT)
        fprintf(stderr, "the peak resident size grew by %ld bytes\n", growth);
    REQUIRE(growth <= 2 * N * BLOCK_COST + CONSTANT);
    return 0;
}
