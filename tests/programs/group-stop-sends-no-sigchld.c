/* When the program's process group is stopped and continued, it hears nothing from workers. */
#define _GNU_SOURCE
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include <bop.h>

#include "work.h"

enum { N = 60 };

static volatile sig_atomic_t strangers, helper;
static uint64_t out[N];

static void on_child(int number, siginfo_t *info, void *frame)
{
    (void)number;
    (void)frame;
    strangers += info->si_pid != helper;
}

/* Acts on the program's own group, from outside it, when a byte arrives. */
static _Noreturn void pause_group(pid_t group, int orders)
{
    char byte;
    if (setpgid(0, 0) == 0 && read(orders, &byte, 1) == 1) {
        kill(-group, SIGSTOP);
        usleep(10000);
        kill(-group, SIGCONT);
    }
    _exit(0);
}

int main(void)
{
    int ends[2];
    pid_t self = getpid();
    struct sigaction action = {.sa_sigaction = on_child, .sa_flags = SA_SIGINFO | SA_RESTART};
    REQUIRE(getpgrp() == self || setpgid(0, 0) == 0);
    REQUIRE(pipe(ends) == 0 && sigaction(SIGCHLD, &action, NULL) == 0 && (helper = fork()) >= 0);
    /* Workers do not start beside a child that the program listens to, so it is a grandchild. */
    if (!helper && !fork())
        pause_group(self, ends[0]);
    if (!helper)
        _exit(0);
    REQUIRE(waitpid(helper, NULL, 0) == helper);
    for (int i = 0; i < N; i++) {
        BeginPPR();
        out[i] = work(i, 1000);
        if (i == N / 3)
            REQUIRE(write(ends[1], "", 1) == 1);
        EndPPR();
    }
    show("out", out, N);
    printf("%d signals from unknown children\n", strangers);
    return 0;
}
