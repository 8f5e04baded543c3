/* Realloc keeps a block's contents under an allocator that has no malloc_usable_size.
 *
 * library: minimal-allocator.c
 * libs: -lminimal-allocator */
#include <bop.h>

#include "work.h"

enum { N = 60 };

int main(void)
{
    uint64_t *out = NULL;
    for (int i = 0; i < N; i++) {
        uint64_t h = 0;
        BeginPPR();
        h = work(i, 1000);
        EndPPR();
        REQUIRE(out = realloc(out, (i + 1) * sizeof *out));
        out[i] = h;
    }
    show("out", out, N);
    return 0;
}
