/* Home may enlarge a pipe to read ahead in it, but not so that the program can tell: it is told the
 * usual capacity, and a pipe that it can write to takes no more than usual. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <unistd.h>

#include <bop.h>

#include "work.h"

enum { N = 60, RECORD = 64 };

static uint64_t out[N];

static void consume(int fd)
{
    char record[RECORD];
    for (int i = 0; i < N; i++) {
        REQUIRE(read(fd, record, RECORD) == RECORD);
        BeginPPR();
        out[i] = work(checksum(record, RECORD) + i, 1000);
        EndPPR();
    }
    show("out", out, N);
    printf("capacity: %d\n", fcntl(fd, F_GETPIPE_SZ));
}

static void fill(int fd)
{
    static const char record[RECORD];
    int count = 0;
    while (write(fd, record, RECORD) == RECORD)
        count++;
    printf("%d records fit\n", count);
}

int main(void)
{
    int ends[2];
    REQUIRE(pipe2(ends, O_NONBLOCK) == 0);
    fill(ends[1]);
    consume(ends[0]);
    fill(ends[1]);
    REQUIRE(close(ends[0]) == 0 && close(ends[1]) == 0 && pipe2(ends, O_NONBLOCK) == 0);
    fill(ends[1]);
    REQUIRE(close(ends[1]) == 0);
    consume(ends[0]);
    printf("resizing: %d\n", fcntl(ends[0], F_SETPIPE_SZ, 1 << 20));
    printf("capacity: %d\n", fcntl(ends[0], F_GETPIPE_SZ));
    return 0;
}
