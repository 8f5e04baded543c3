/*
 * A program that watches a file, or holds a lease on it, hears of no open but its own.
 * The first loop shows that workers would read the file.
 */
#define _GNU_SOURCE
#include <fcntl.h>
#include <sys/inotify.h>
#include <sys/wait.h>
#include <unistd.h>

#include <bop.h>

#include "work.h"

enum { N = 30 };

static uint64_t out[N];

static void read_in_loop(int fd)
{
    for (int i = 0; i < N; i++) {
        uint64_t seed;
        REQUIRE(pread(fd, &seed, sizeof seed, i * (off_t)sizeof seed) == sizeof seed);
        BeginPPR();
        out[i] = work(seed + i, 1000);
        EndPPR();
    }
    show("out", out, N);
}

static int create(const char *name)
{
    int fd = open(name, O_RDWR | O_CREAT, 0600);
    REQUIRE(fd >= 0 && write(fd, out, sizeof out) == sizeof out);
    return fd;
}

/* Breaking the lease would end the process, by SIGIO. */
static void hold_lease(void)
{
    int fd = create("leased");
    (void)fcntl(fd, F_SETLEASE, F_WRLCK);
    read_in_loop(fd);
    exit(0);
}

int main(void)
{
    int status;
    pid_t child = fork();
    if (!child)
        hold_lease();
    REQUIRE(waitpid(child, &status, 0) == child);
    printf("with a lease: status %d\n", status);

    read_in_loop(create("plain"));
    char events[4096];
    int fd = create("watched"), watcher = inotify_init1(IN_NONBLOCK);
    SKIP_UNLESS(watcher >= 0 && inotify_add_watch(watcher, "watched", IN_OPEN) >= 0, "no inotify");
    read_in_loop(fd);
    printf("opened by others: %d\n", read(watcher, events, sizeof events) > 0);
    return 0;
}
