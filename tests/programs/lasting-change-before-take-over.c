/*
 * Every second instance begins with a change on which all later ones depend, at a new place each
 * time. It is also the longer one, so home takes it over from a worker.
 * adoption: 30%
 */
#include <bop.h>

#include "work.h"

enum { N = 60, PAGE_WORDS = 4096 / sizeof(uint64_t) };

static uint64_t settings[N][PAGE_WORDS], out[N];

int main(void)
{
    for (int i = 0; i < N; i++) {
        BeginPPR();
        if (i % 2)
            settings[i][0] = i;
        uint64_t h = i;
        for (int k = 0; k <= i; k++)
            h += *(volatile uint64_t *)settings[k];
        out[i] = work(h, i % 2 ? 5000 : 4500);
        EndPPR();
    }
    show("out", out, N);
    return 0;
}
