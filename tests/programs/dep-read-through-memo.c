/*
 * A hot loop beside a running total stays on stubs, which come to remember what they have marked.
 * They must mark it again in each segment, since some instances change it.
 */
#include <bop.h>

#include "work.h"

enum { N = 150, WORDS = 64, ROUNDS = 6000 };

static _Alignas(1024) struct {
    volatile uint64_t words[WORDS];
    uint64_t total;
} page;

int main(void)
{
    for (int i = 0; i < N; i++) {
        BeginPPR();
        uint64_t h = i;
        for (int k = 0; k < ROUNDS * WORDS; k++)
            h = (h ^ h >> 29) * 0x9e3779b97f4a7c15 + page.words[k % WORDS];
        if (i % 13 == 12)
            page.words[i % WORDS] = h;
        page.total += h;
        EndPPR();
    }
    printf("%016" PRIx64 "\n", page.total);
    return 0;
}
