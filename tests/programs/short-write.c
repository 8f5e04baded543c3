/* A write to a pipe that fills up is short, and the next fails, in the same instances as in
 * sequence. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include <bop.h>

#include "work.h"

enum { N = 60, CAPACITY = 64 << 10, SIZE = 3 * 4096 };

static char bytes[CAPACITY];
static uint64_t out[N];

int main(void)
{
    int ends[2];
    REQUIRE(pipe2(ends, O_NONBLOCK) == 0 && fcntl(ends[1], F_SETPIPE_SZ, CAPACITY) == CAPACITY);
    for (int i = 0; i < N; i++) {
        BeginPPR();
        uint64_t h = work(i, 500);
        ssize_t written = write(ends[1], bytes, SIZE);
        h = work(h + (written < 0 ? errno : written), 500);
        out[i] = h;
        if (written < 0)
            printf("instance %d: full with %zd bytes\n", i, read(ends[0], bytes, sizeof bytes));
        EndPPR();
    }
    show("out", out, N);
    return 0;
}
