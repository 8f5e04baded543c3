/*
 * Stopping and continuing workers sends no SIGCHLD, whether the program blocks that signal or
 * handles it. Its action reads back as it was set, and its own children's stops are still heard.
 */
#define _GNU_SOURCE
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include <bop.h>

#include "work.h"

enum { PHASE = 40 };

static volatile sig_atomic_t signals;
static uint64_t out[PHASE];

static void on_child(int number)
{
    (void)number;
    signals++;
}

static void pause_all_children(void)
{
    char text[256] = "";
    FILE *list = fopen("/proc/thread-self/children", "r");
    SKIP_UNLESS(list, "the kernel does not list children");
    (void)!fgets(text, sizeof text, list);
    REQUIRE(fclose(list) == 0);
    char *at = text;
    for (pid_t child; (child = (pid_t)strtol(at, &at, 10));) {
        kill(child, SIGSTOP);
        usleep(2000);
        kill(child, SIGCONT);
        usleep(2000);
    }
}

static void report(const char *name)
{
    sigset_t pending;
    struct sigaction action;
    REQUIRE(sigpending(&pending) == 0 && sigaction(SIGCHLD, NULL, &action) == 0);
    printf("%s: %d handled, %d pending, flag %d\n", name, (int)signals,
           sigismember(&pending, SIGCHLD), action.sa_flags & SA_NOCLDSTOP);
}

static void run_phase(void)
{
    for (int i = 0; i < PHASE; i++) {
        BeginPPR();
        out[i] = work(out[i] + i, 1000);
        EndPPR();
        if (i == PHASE / 2)
            pause_all_children();
    }
}

static void mask(int how)
{
    sigset_t set;
    REQUIRE(sigemptyset(&set) == 0 && sigaddset(&set, SIGCHLD) == 0);
    REQUIRE(sigprocmask(how, &set, NULL) == 0);
}

int main(void)
{
    run_phase();
    mask(SIG_BLOCK);
    run_phase();
    report("blocked");
    REQUIRE(raise(SIGCHLD) == 0);
    run_phase();
    report("blocked and raised");
    mask(SIG_UNBLOCK);
    REQUIRE(signal(SIGCHLD, on_child) != SIG_ERR);
    run_phase();

    pid_t child = fork();
    REQUIRE(child >= 0);
    if (!child)
        _exit(raise(SIGSTOP));
    REQUIRE(waitpid(child, NULL, WUNTRACED) == child);
    for (int i = 0; i < 1000 && !signals; i++)
        usleep(1000);
    report("own child stopped");
    REQUIRE(signal(SIGCHLD, SIG_DFL) != SIG_ERR);
    REQUIRE(kill(child, SIGKILL) == 0 && waitpid(child, NULL, 0) == child);
    show("out", out, PHASE);
    return 0;
}
