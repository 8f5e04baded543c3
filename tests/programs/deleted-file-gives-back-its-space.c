/* An idle worker does not hold on to a file that the program has deleted and closed.
 * chaos: none (a worker that is stopped closes nothing) */
#define _GNU_SOURCE
#include <fcntl.h>
#include <sys/mount.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <bop.h>

#include "own-mounts.h"
#include "work.h"

enum { N = 40, RECORD = 4096, POLLS = 2000 };

static uint64_t out[N];

static int is_empty(void)
{
    struct statvfs space;
    REQUIRE(statvfs("place", &space) == 0);
    return space.f_bfree == space.f_blocks;
}

int main(void)
{
    have_own_mounts();
    REQUIRE(mount("none", "place", "tmpfs", 0, NULL) == 0);
    int fd = open("place/data", O_RDWR | O_CREAT, 0600);
    REQUIRE(unlink("place/data") == 0 && posix_fallocate(fd, 0, (off_t)N * RECORD) == 0);
    for (int i = 0; i < N; i++) {
        BeginPPR();
        char record[RECORD];
        REQUIRE(pread(fd, record, RECORD, (off_t)i * RECORD) == RECORD);
        out[i] = work(checksum(record, RECORD) + i, 1000);
        EndPPR();
    }
    REQUIRE(!is_empty() && close(fd) == 0);
    for (int i = 0; i < POLLS && !is_empty(); i++)
        usleep(1000);
    printf("the space is free: %d\n", is_empty());
    show("out", out, N);
    return 0;
}
