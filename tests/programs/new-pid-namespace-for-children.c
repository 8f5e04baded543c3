/* The first child in a new namespace is its init, so that must be the program's and no worker.
 *
 * adoption: none (any worker would be that child) */
#define _GNU_SOURCE
#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

#include <bop.h>

#include "work.h"

enum { N = 20 };

static uint64_t out[N];

int main(void)
{
    SKIP_UNLESS(unshare(CLONE_NEWUSER | CLONE_NEWPID) == 0, "namespaces cannot be made here");
    for (int i = 0; i < N; i++) {
        BeginPPR();
        out[i] = work(i, 1000);
        EndPPR();
    }
    int status = -1;
    pid_t child = fork();
    if (child == 0)
        _exit(getpid());
    REQUIRE(child > 0 && waitpid(child, &status, 0) == child);
    show("out", out, N);
    printf("the child was process %d\n", WEXITSTATUS(status));
    return 0;
}
