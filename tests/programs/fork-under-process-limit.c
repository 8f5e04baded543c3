/* Workers must not use up the processes that the program's limit leaves it. */
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <bop.h>

#include "work.h"

enum { N = 40 };
static uint64_t out[N];

int main(void)
{
    SKIP_UNLESS(geteuid() == 0, "only root can become a user that has no other process");
    /* The new user must be able to write the statistics. */
    REQUIRE(chmod("../..", 0755) == 0 && chmod("..", 0777) == 0);
    SKIP_UNLESS(setuid(100000 + getpid()) == 0, "there is no other user to become");
    REQUIRE(setrlimit(RLIMIT_NPROC, &(struct rlimit){4, 4}) == 0);
    for (int i = 0; i < N; i++) {
        BeginPPR();
        out[i] = work(i, 2000);
        EndPPR();
    }
    for (int i = 0; i < 3; i++) {
        pid_t child = fork();
        if (!child)
            _exit(0);
        printf("forked: %d\n", child > 0);
    }
    while (wait(NULL) > 0)
        continue;
    show("out", out, N);
    return 0;
}
