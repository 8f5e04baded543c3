/* Straight-line regions with no loop around them, the last just before main returns, must all run
 * exactly once. */
#define _GNU_SOURCE

#include <bop.h>

#include "work.h"

enum { N = 26 };

static uint64_t out[N];
#define STEP(k, seed)                                                                              \
    BeginPPR();                                                                                    \
    out[k] += work(seed, 2000);                                                                    \
    EndPPR()
#define FOUR(k)                                                                                    \
    STEP(k, k);                                                                                    \
    STEP((k) + 1, (k) + 1);                                                                        \
    STEP((k) + 2, (k) + 2);                                                                        \
    STEP((k) + 3, (k) + 3)

int main(void)
{
    FOUR(0);
    FOUR(4);
    FOUR(8);
    STEP(12, out[11]);
    FOUR(13);
    FOUR(17);
    FOUR(21);
    int status = 0;
    BeginPPR();
    out[25] = work(out[24], 2000);
    show("out", out, N);
    status = 4;
    EndPPR();
    return status;
}
