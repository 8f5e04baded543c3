/* An atomic addition must stay atomic when a child made by clone(CLONE_VM) adds too.
 * adoption: none (the child is a thread in all but name)
 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <time.h>

#include <bop.h>

#include "work.h"

enum { N = 1000 };
static uint64_t out[N];
static _Alignas(4096) atomic_long total[512];
static _Alignas(4096) atomic_long stop;
static _Alignas(4096) char stack[65536];

/* Takes one and gives it back, so that the total is mostly what a worker expects. */
static int helper(void *unused)
{
    (void)unused;
    while (!stop) {
        total[0]++;
        total[0]--;
        total[0]++;
        nanosleep(&(struct timespec){0, 1000}, NULL);
        total[0]--;
        nanosleep(&(struct timespec){0, 1000}, NULL);
    }
    return 0;
}

int main(void)
{
    /* As a wrapper finds it. That passes over the hook's hidden version. */
    __typeof__(&clone) found = (__typeof__(found))dlsym(RTLD_NEXT, "clone");
    pid_t child = found(helper, stack + sizeof stack, CLONE_VM | SIGCHLD, NULL);
    REQUIRE(child > 0);
    for (int i = 0; i < N; i++) {
        BeginPPR();
        total[0]++;
        total[0]--;
        out[i] = work(i, 100);
        EndPPR();
    }
    stop = 1;
    REQUIRE(waitpid(child, NULL, 0) == child);
    printf("total %ld, %016" PRIx64 "\n", (long)total[0], checksum(out, sizeof out));
    return 0;
}
