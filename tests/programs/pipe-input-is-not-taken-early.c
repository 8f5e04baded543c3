/* A loop that reads from a pipe runs in parallel, yet the pipe always holds every byte that the
 * program has not asked for.
 *
 * adoption: 25% */
#define _GNU_SOURCE
#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <bop.h>

#include "work.h"

enum { N = 120, RECORD = 256, SPARE = 40 };

static uint64_t out[N];

static void show_waiting(int fd)
{
    int waiting = 0;
    REQUIRE(ioctl(fd, FIONREAD, &waiting) == 0);
    printf("%d bytes are waiting\n", waiting);
}

int main(void)
{
    int ends[2];
    char record[RECORD];
    REQUIRE(pipe(ends) == 0);
    for (int i = 0; i < N + SPARE; i++)
        REQUIRE(dprintf(ends[1], "%*d", RECORD, i) == RECORD);
    close(ends[1]);
    for (int i = 0; i < N; i++) {
        REQUIRE(read(ends[0], record, RECORD) == RECORD);
        BeginPPR();
        out[i] = work(checksum(record, RECORD), 1000);
        if (i % 29 == 28)
            show_waiting(ends[0]);
        EndPPR();
    }
    show_waiting(ends[0]);
    show("out", out, N);
    return 0;
}
