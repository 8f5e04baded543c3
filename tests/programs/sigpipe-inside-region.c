/* Once a pipe has no reader, a write to it runs the handler before the instance goes on. Without
 * the handler it ends the program there. That last run is a child's, so that its parent can report.
 */
#define _GNU_SOURCE
#include <errno.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include <bop.h>

#include "work.h"

enum { N = 45 };

static volatile sig_atomic_t signals;

static void on_pipe(int number)
{
    (void)number;
    signals++;
}

static void write_until_closed(void)
{
    int ends[2];
    REQUIRE(pipe(ends) == 0);
    for (int i = 0; i < N; i++) {
        BeginPPR();
        uint64_t h = work(i, 500);
        int error = write(ends[1], &h, sizeof h) < 0 ? errno : 0;
        dprintf(STDOUT_FILENO, "%d: %d %d %" PRIx64 "\n", i, error, signals, work(h, 500));
        if (i == 2 * N / 3)
            close(ends[0]);
        EndPPR();
    }
}

int main(void)
{
    int status = 0;
    pid_t child = fork();
    REQUIRE(child >= 0 && signal(SIGPIPE, child ? on_pipe : SIG_DFL) != SIG_ERR);
    REQUIRE(!child || waitpid(child, &status, 0) == child);
    write_until_closed();
    printf("the child's status was %#x\n", status);
    return 0;
}
