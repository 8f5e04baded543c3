/* Home must not ask the loader for its modules while the program is halfway through taking its
 * lock. */
#define _GNU_SOURCE
#include <link.h>

#include <bop.h>

#include "work.h"

enum { N = 16 };
static uint64_t out[N];
static _Alignas(4096) uint64_t table[N][512];

static int first(struct dl_phdr_info *m, size_t s, void *p)
{
    return m && s && !p;
}

int main(void)
{
    for (int i = 1; i < N; i++) {
        BeginPPR();
        for (int j = 0; j < 5000; j++)
            dl_iterate_phdr(first, NULL);
        table[i][0] = out[i] = work(i + table[i - 1][0], 8000);
        EndPPR();
    }
    show("out", out, N);
    return 0;
}
