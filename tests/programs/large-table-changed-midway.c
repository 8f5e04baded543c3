/* A large table that instances only read is changed now and then, between regions and in one.
 *
 * adoption: 15% */
#define _GNU_SOURCE
#include <bop.h>

#include "work.h"

enum { N = 200, WORDS = 1 << 20, PROBES = 64 };

static uint64_t table[WORDS], out[N];

int main(void)
{
    for (size_t k = 0; k < WORDS; k++)
        table[k] = k;
    for (int i = 0; i < N; i++) {
        BeginPPR();
        uint64_t h = i;
        for (size_t k = 0; k < PROBES; k++)
            h = h * 31 + table[k * (WORDS / PROBES)];
        out[i] = work(h, 1000);
        /* Each time in another page, since one that has changed may be checked by value. */
        if (i % 23 == 22)
            table[(size_t)i / 23 * (WORDS / PROBES)] = out[i];
        EndPPR();
        if (i == 140)
            table[WORDS / 4] = out[i];
    }
    show("out", out, N);
    return 0;
}
