/* A child that ends by quick_exit leaves no worker for a subreaper to find. */
#define _GNU_SOURCE
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <bop.h>

#include "work.h"

enum { N = 40 };

static uint64_t out[N];

static void loop(void)
{
    for (int i = 0; i < N; i++) {
        BeginPPR();
        out[i] = work(i, 1000);
        EndPPR();
    }
}

int main(void)
{
    REQUIRE(prctl(PR_SET_CHILD_SUBREAPER, 1) == 0);
    if (fork() == 0) {
        loop();
        quick_exit(0);
    }
    int count = 0;
    while (wait(NULL) > 0)
        count++;
    printf("%d children have ended\n", count);
    loop();
    show("out", out, N);
    return 0;
}
