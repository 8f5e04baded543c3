/*
 * A free of an older block must not be replayed while the allocator's fork handler holds its locks.
 * env: LD_PRELOAD=libjemalloc.so.2
 */
#include <sys/wait.h>
#include <unistd.h>

#include <bop.h>

#include "work.h"

enum { N = 400 };
static uint64_t out[N];
static void *inputs[N];

int main(void)
{
    for (int i = 0; i < N; i++)
        inputs[i] = malloc(100000);
    for (int i = 0; i < N; i++) {
        BeginPPR();
        out[i] = work(i, 300);
        if (i % 90 == 89) {
            free(inputs[i]);
            pid_t child = fork();
            if (!child)
                _exit(0);
            REQUIRE(waitpid(child, NULL, 0) == child);
        }
        EndPPR();
    }
    show("out", out, N);
    return 0;
}
