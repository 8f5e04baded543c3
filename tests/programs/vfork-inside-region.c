/* A child made by vfork shares home's memory, and its exit or exec leaves the workers alone.
 *
 * adoption: 20% */
#define _GNU_SOURCE
#include <sys/wait.h>
#include <unistd.h>

#include <bop.h>

#include "work.h"

enum { N = 80 };

static uint64_t out[N];

static __attribute__((noinline)) int run_child(int code)
{
    int status = -1;
    pid_t child = vfork(); /* NOLINT(clang-analyzer-security.insecureAPI.vfork) */
    if (child == 0) {
        if (code % 2) /* NOLINT(clang-analyzer-unix.Vfork) */
            execl("/bin/true", "true", (char *)NULL);
        _exit(code);
    }
    REQUIRE(child > 0 && waitpid(child, &status, 0) == child);
    return status;
}

int main(void)
{
    for (int i = 0; i < N; i++) {
        BeginPPR();
        out[i] = work(i, 1000);
        if (i % 13 == 12)
            out[i] += run_child(i);
        EndPPR();
    }
    show("out", out, N);
    return 0;
}
