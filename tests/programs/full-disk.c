/* Buffered output to a full disk fails at the same call, with the same error, as in sequence. */
#define _GNU_SOURCE
#include <errno.h>
#include <unistd.h>

#include <bop.h>

#include "work.h"

enum { N = 60 };

static uint64_t out[N];

int main(void)
{
    FILE *full = fopen("/dev/full", "w");
    SKIP_UNLESS(full, "there is no /dev/full");
    for (int i = 0; i < N; i++) {
        BeginPPR();
        uint64_t h = work(i, 500);
        errno = 0;
        h += fprintf(full, "%700d", i);
        h = work(h + errno + ferror(full), 500);
        if (i % 11 == 10 && fflush(full) != 0)
            perror("flush");
        if (i % 13 == 12 && write(fileno(full), "x", 1) < 0)
            perror("write");
        clearerr(full);
        out[i] = h;
        EndPPR();
    }
    show("out", out, N);
    return 0;
}
