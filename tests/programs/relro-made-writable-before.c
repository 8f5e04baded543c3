/*
 * Pages that the program has made writable must stay so, as when a mock patches a table of
 * functions. libs: -Wl,-z,now
 */
#include <sys/mman.h>

#include <bop.h>

#include "work.h"

enum { N = 40 };
static uint64_t out[N];
static uint64_t one(void)
{
    return 1;
}
static uint64_t two(void)
{
    return 2;
}
static uint64_t (*const table[])(void) = {one, two};

int main(void)
{
    uint64_t (**slot)(void) = opaque((void *)table);
    free(opaque(malloc(1)));
    REQUIRE(mprotect((void *)((uintptr_t)slot & -4096), 4096, PROT_READ | PROT_WRITE) == 0);
    *slot = two;
    for (int i = 0; i < N; i++) {
        BeginPPR();
        out[i] = work(i + (*slot)(), 2000);
        EndPPR();
    }
    *slot = one;
    show("out", out, N);
    return 0;
}
