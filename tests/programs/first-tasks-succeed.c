/*
 * A loop of a few long instances cannot afford to learn by failing. These read errno, and add to
 * a total that no worker has been told of.
 * adoption: 40%
 */
#include <errno.h>

#include <bop.h>

#include "work.h"

enum { N = 4 };

static uint64_t total;

int main(void)
{
    errno = EDOM;
    for (int i = 0; i < N; i++) {
        BeginPPR();
        /* Home's instances are the longer ones, so that a worker sees the end of its own. */
        total += work(i + *(volatile int *)&errno, i % 2 ? 20000 : 26000);
        EndPPR();
    }
    printf("%016" PRIx64 "\n", total);
    return 0;
}
