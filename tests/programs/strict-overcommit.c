/* Where the kernel does not overcommit, a fork would use up memory that the program may want.
 * adoption: none (the program must have no child) */
#define _GNU_SOURCE
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <bop.h>

#include "own-mounts.h"
#include "work.h"

enum { N = 20 };

static uint64_t out[N];

int main(void)
{
    struct rusage children;
    have_own_mounts();
    write_file("mode", "%u\n", 2);
    REQUIRE(mount("mode", "/proc/sys/vm/overcommit_memory", NULL, MS_BIND, NULL) == 0);
    for (int i = 0; i < N; i++) {
        BeginPPR();
        out[i] = work(i, 1000);
        EndPPR();
    }
    /* This has any worker reaped, and so counted. */
    REQUIRE(waitpid(-1, NULL, __WALL) < 0 && getrusage(RUSAGE_CHILDREN, &children) == 0);
    printf("there has been a child: %d\n", children.ru_maxrss > 0);
    show("out", out, N);
    return 0;
}
