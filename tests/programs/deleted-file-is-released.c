/* A watcher is told at once that a file is gone when the program has closed and deleted it.
 * adoption: none (a worker might still have it open)
 */
#define _GNU_SOURCE
#include <fcntl.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#include <bop.h>

#include "work.h"

enum { N = 40, RECORD = 4096 };
static uint64_t out[N];

int main(void)
{
    char events[256];
    int fd = open("scratch", O_RDWR | O_CREAT | O_TRUNC, 0600), watch = inotify_init1(IN_NONBLOCK);
    REQUIRE(fd >= 0 && ftruncate(fd, N * RECORD) == 0);
    REQUIRE(inotify_add_watch(watch, "scratch", IN_DELETE_SELF) >= 0);
    for (int i = 0; i < N; i++) {
        BeginPPR();
        char record[RECORD];
        REQUIRE(pread(fd, record, RECORD, i * RECORD) == RECORD);
        out[i] = work(checksum(record, RECORD) + i, 2000);
        EndPPR();
    }
    REQUIRE(fchmod(fd, 0600) == 0 && close(fd) == 0 && unlink("scratch") == 0);
    printf("told of the deletion: %d\n", read(watch, events, sizeof events) > 0);
    show("out", out, N);
    return 0;
}
