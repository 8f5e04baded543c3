/* jemalloc's own functions accept any block from malloc, so also one that a worker allocated.
 *
 * env: LD_PRELOAD=libjemalloc.so.2
 * adoption: none (running such a program sequentially is one way to get this right) */
#define _GNU_SOURCE
#include <bop.h>

#include "work.h"

enum { N = 60 };

size_t sallocx(const void *block, int flags) __attribute__((weak));
void sdallocx(void *block, size_t size, int flags) __attribute__((weak));

static uint64_t *blocks[N];

int main(void)
{
    SKIP_UNLESS(sallocx && sdallocx, "jemalloc is not installed, or not visible");
    for (int i = 0; i < N; i++) {
        BeginPPR();
        uint64_t *block = malloc(sizeof *block);
        REQUIRE(block);
        *block = work(i, 1000);
        blocks[i] = block;
        EndPPR();
    }
    for (int i = 0; i < N; i++) {
        REQUIRE(sallocx(blocks[i], 0) >= sizeof *blocks[i]);
        show("block", blocks[i], 1);
        sdallocx(blocks[i], sizeof *blocks[i], 0);
    }
    return 0;
}
