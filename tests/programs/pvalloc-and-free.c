/* Blocks from pvalloc are whole pages, and no dependence between instances.
 *
 * adoption: 25% */
#define _GNU_SOURCE
#include <malloc.h>

#include <bop.h>

#include "work.h"

enum { N = 60, ROUNDS = 100 };

static uint64_t out[N];

static uint64_t churn(uint64_t value)
{
    for (int k = 0; k < ROUNDS; k++) {
        uint64_t *block = pvalloc(5000);
        REQUIRE(block && (uintptr_t)opaque(block) % 4096 == 0 && malloc_usable_size(block) >= 8192);
        block[1023] = value * 31 + k;
        value = ((uint64_t *)opaque(block))[1023];
        free(block);
    }
    return value;
}

int main(void)
{
    churn(0);
    for (int i = 0; i < N; i++) {
        BeginPPR();
        out[i] = churn(work(churn(i), 1000));
        EndPPR();
    }
    show("out", out, N);
    return 0;
}
