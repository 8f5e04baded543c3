/* A wait with __WALL finds no worker, also when home takes an instance over just before it. */
#define _GNU_SOURCE
#include <errno.h>
#include <sys/wait.h>

#include <bop.h>

#include "work.h"

enum { N = 60 };

static uint64_t out[N];

int main(void)
{
    for (int i = 0; i < N; i++) {
        BeginPPR();
        out[i] = work(i, 1000);
        if (i % 7 == 6) {
            pid_t found = waitpid(-1, NULL, __WALL | WNOHANG);
            out[i] = found == -1 ? (uint64_t)errno : 0;
        }
        EndPPR();
    }
    show("out", out, N);
    printf("after the loop: %d\n", waitpid(-1, NULL, __WALL));
    return 0;
}
