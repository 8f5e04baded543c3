/* Once the program has pinned itself to a core, that is where every instance finds itself. */
#define _GNU_SOURCE
#include <sched.h>

#include <bop.h>

#include "work.h"

enum { N = 120 };

static uint64_t out[N];
static int cores[N];

static __attribute__((noinline)) void pin(void)
{
    cpu_set_t set;
    CPU_ZERO(&set);
    CPU_SET(sched_getcpu(), &set);
    REQUIRE(sched_setaffinity(0, sizeof set, &set) == 0);
}

int main(void)
{
    for (int i = 0; i < N; i++) {
        BeginPPR();
        out[i] = work(i, 1000);
        cores[i] = sched_getcpu();
        if (i == N / 3)
            pin();
        EndPPR();
    }
    for (int i = N / 3 + 1; i < N; i++)
        printf("%d: on its core: %d\n", i, cores[i] == sched_getcpu());
    show("out", out, N);
    return 0;
}
