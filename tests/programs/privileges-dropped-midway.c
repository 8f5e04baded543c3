/* After a change of user, neither kill() nor the parent-death signal reaches a worker of the old
 * one (forget_original_parent() in Linux checks permission). None may outlive the program. */
#define _GNU_SOURCE
#include <sys/stat.h>
#include <unistd.h>

#include <bop.h>

#include "work.h"

enum { N = 60, NOBODY = 65534 };

static uint64_t out[N];

int main(void)
{
    SKIP_UNLESS(geteuid() == 0, "only root can change its user");
    /* The new user must be able to write the statistics. */
    REQUIRE(chmod("../..", 0755) == 0 && chmod("..", 0777) == 0);
    for (int i = 0; i < N; i++) {
        BeginPPR();
        out[i] = work(i, 2000);
        EndPPR();
        if (i == 30)
            SKIP_UNLESS(setuid(NOBODY) == 0, "there is no other user to become");
    }
    show("out", out, N);
    return 0;
}
