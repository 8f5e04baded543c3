/* A directory that is watched with F_NOTIFY must report only the program's own reads.
 * adoption: none (a worker's reads would be reported)
 */
#define _GNU_SOURCE
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include <bop.h>

#include "work.h"

enum { N = 40 };
static uint64_t out[N];

int main(void)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGRTMIN);
    sigprocmask(SIG_BLOCK, &set, NULL);
    mkdir("watched", 0700);
    int fd = open("watched/data", O_RDWR | O_CREAT, 0600), directory = open("watched", O_RDONLY),
        reads = 0;
    REQUIRE(ftruncate(fd, N) == 0 && fcntl(directory, F_SETSIG, SIGRTMIN) == 0);
    SKIP_UNLESS(fcntl(directory, F_NOTIFY, DN_ACCESS | DN_MULTISHOT) == 0, "no dnotify");
    for (int i = 0; i < N; i++) {
        BeginPPR();
        char byte;
        REQUIRE(pread(fd, &byte, 1, i) == 1);
        out[i] = work(i + byte, 2000);
        EndPPR();
    }
    while (sigtimedwait(&set, NULL, &(struct timespec){0}) > 0)
        reads++;
    printf("reads %d\n", reads);
    show("out", out, N);
    return 0;
}
