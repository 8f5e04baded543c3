/* A write that blocks is interrupted by a timer, and its instance sees EINTR. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/time.h>
#include <unistd.h>

#include <bop.h>

#include "work.h"

enum { N = 60 };

static uint64_t out[N];

static void on_alarm(int number)
{
    (void)number;
}

int main(void)
{
    int ends[2];
    struct sigaction action = {.sa_handler = on_alarm};
    struct itimerval ticks = {{0, 3000}, {0, 3000}};
    REQUIRE(pipe2(ends, O_NONBLOCK) == 0 && sigaction(SIGALRM, &action, NULL) == 0);
    while (write(ends[1], out, 1) == 1)
        continue;
    REQUIRE(fcntl(ends[1], F_SETFL, 0) == 0 && setitimer(ITIMER_REAL, &ticks, NULL) == 0);
    for (int i = 0; i < N; i++) {
        BeginPPR();
        uint64_t h = work(i, 500);
        if (i % 5 == 4)
            h += write(ends[1], "x", 1) < 0 ? errno : 0;
        out[i] = work(h, 500);
        EndPPR();
    }
    show("out", out, N);
    return 0;
}
