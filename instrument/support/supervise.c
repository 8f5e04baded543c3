/*
 * supervise.c - runs a program as a child, for commands that have work to do after it.
 */
#include "supervise.h"
#include "clock.h"
#include "launch.h"
#include "text.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* What the program should inherit, and the command has changed for itself. */
struct signal_state {
    sigset_t mask;
    struct sigaction on_child;
};

static void restore_signals(const void *argument)
{
    const struct signal_state *state = argument;
    sigaction(SIGCHLD, &state->on_child, NULL);
    sigprocmask(SIG_SETMASK, &state->mask, NULL);
}

/* A terminal signals its whole foreground group, but hangs up on the session's leader alone. */
static bool is_for_program(const siginfo_t *signal, pid_t program)
{
    if (signal->si_code == SI_KERNEL)
        return signal->si_signo == SIGHUP && getsid(0) == getpid();
    return signal->si_signo != SIGCHLD && signal->si_pid != program;
}

struct ending supervise(char **program)
{
    launch_preload();
    sigset_t awaited;
    sigfillset(&awaited);
    static const int job_control[] = {SIGTSTP, SIGTTIN, SIGTTOU};
    for (size_t i = 0; i < COUNT_OF(job_control); i++)
        sigdelset(&awaited, job_control[i]);
    struct signal_state before;
    sigprocmask(SIG_BLOCK, &awaited, &before.mask);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &before.on_child);

    struct ending ending;
    struct rusage usage;
    double start = clock_seconds();
    pid_t pid = launch_child((const char *const *)program, restore_signals, &before), ended;
    while (!(ended = wait4(pid, &ending.status, WNOHANG, &usage))) {
        siginfo_t signal;
        if (sigwaitinfo(&awaited, &signal) > 0 && is_for_program(&signal, pid))
            kill(pid, signal.si_signo);
    }
    if (ended < 0)
        die(EXIT_FAILURE, "cannot wait for %s: %s", program[0], strerror(errno));
    ending.seconds = clock_seconds() - start;
    ending.cpu_seconds = clock_cpu_seconds(&usage);

    /* The signal that ended the program must not end the command before it has reported. */
    while (sigtimedwait(&awaited, NULL, &(struct timespec){0}) > 0)
        continue;
    restore_signals(&before);
    return ending;
}

void supervise_end_alike(int status)
{
    if (!WIFSIGNALED(status))
        exit(WEXITSTATUS(status));
    int number = WTERMSIG(status);
    sigset_t fatal;
    sigemptyset(&fatal);
    sigaddset(&fatal, number);
    prctl(PR_SET_DUMPABLE, 0); /* this core would replace the program's */
    signal(number, SIG_DFL);
    sigprocmask(SIG_UNBLOCK, &fatal, NULL);
    raise(number);
    exit(128 + number);
}
