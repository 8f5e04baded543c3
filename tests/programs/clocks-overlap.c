/* With overlapping clocks, instances that time themselves run in parallel. Within one instance no
 * clock runs backwards, even across a call or when home takes it over.
 *
 * env: BOP_CLOCKS=overlap
 * adoption: 25% */
#define _GNU_SOURCE
#include <bop.h>

#include "read-clocks.h"

enum { N = 120 };

static uint64_t out[N];

int main(void)
{
    for (int i = 0; i < N; i++) {
        BeginPPR();
        struct readings before = read_clocks();
        work(i, 500 + i % 4 * 300);
        struct readings between = read_clocks();
        if (i % 5 == 0)
            puts("a call");
        struct readings after = read_clocks();
        out[i] = backwards(&before, &between) | backwards(&between, &after);
        EndPPR();
    }
    show("clocks that ran backwards", out, N);
    return 0;
}
