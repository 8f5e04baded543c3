/* Opening a FIFO or a terminal has effects, so each is opened exactly as often as in sequence. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <bop.h>

#include "work.h"

enum { N = 60 };

static uint64_t out[N];

/*
 * A child adds the watch, since a program that does so itself runs sequentially. Watching closes
 * too keeps the kernel from merging the events.
 */
static int watch(const char *name)
{
    int fd = inotify_init1(IN_NONBLOCK), status;
    pid_t child = fork();
    if (!child)
        _exit(inotify_add_watch(fd, name, IN_OPEN | IN_CLOSE) < 0);
    REQUIRE(waitpid(child, &status, 0) == child);
    SKIP_UNLESS(!status, "no inotify");
    return fd;
}

int main(void)
{
    int master = posix_openpt(O_RDWR | O_NOCTTY);
    SKIP_UNLESS(master >= 0 && unlockpt(master) == 0, "there are no pseudoterminals");
    REQUIRE(mkfifo("fifo", 0600) == 0);
    const char *names[] = {"fifo", ptsname(master)};
    int watches[] = {watch(names[0]), watch(names[1])};
    for (int i = 0; i < N; i++) {
        BeginPPR();
        int fd = open(names[i / 2 % 2], O_RDONLY | O_NONBLOCK | O_NOCTTY);
        out[i] = work(i + fd, 1000);
        REQUIRE(fd >= 0 && close(fd) == 0);
        EndPPR();
    }
    for (int k = 0; k < 2; k++) {
        struct inotify_event event;
        int opens = 0;
        while (read(watches[k], &event, sizeof event) == sizeof event)
            opens += (event.mask & IN_OPEN) != 0;
        printf("opened %d times\n", opens);
    }
    show("out", out, N);
    return 0;
}
