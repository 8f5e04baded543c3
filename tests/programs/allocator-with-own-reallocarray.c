/* Reallocarray takes blocks that workers allocated, though the allocator has a version of its own.
 *
 * library: array-allocator.c
 * libs: -larray-allocator */
#include <bop.h>

#include "work.h"

enum { N = 60 };

static uint64_t *blocks[N];

int main(void)
{
    for (int i = 0; i < N; i++) {
        BeginPPR();
        uint64_t *block = malloc(sizeof *block);
        REQUIRE(block);
        *block = work(i, 1000);
        blocks[i] = block;
        EndPPR();
    }
    for (int i = 0; i < N; i++) {
        REQUIRE(blocks[i] = reallocarray(blocks[i], 100, sizeof **blocks));
        show("block", blocks[i], 1);
    }
    return 0;
}
