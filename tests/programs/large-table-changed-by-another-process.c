/* A child that shares the program's memory writes to a large table, and later instances see it. */
#define _GNU_SOURCE
#include <sched.h>
#include <signal.h>
#include <sys/wait.h>

#include <bop.h>

#include "work.h"

enum { N = 90, WORDS = 1 << 19, PROBES = 16, STACK_SIZE = 64 << 10 };

static uint64_t table[WORDS], out[N];

static int change(void *word)
{
    *(uint64_t *)word += 1;
    return 0;
}

static __attribute__((noinline)) void change_in_child(uint64_t *word)
{
    _Alignas(16) char stack[STACK_SIZE];
    pid_t child = clone(change, stack + sizeof stack, CLONE_VM | CLONE_VFORK | SIGCHLD, word);
    REQUIRE(child > 0 && waitpid(child, NULL, 0) == child);
}

int main(void)
{
    for (size_t k = 0; k < WORDS; k++)
        table[k] = k;
    for (int i = 0; i < N; i++) {
        BeginPPR();
        uint64_t h = 0;
        for (size_t k = 0; k < PROBES; k++)
            h = h * 31 + table[k * (WORDS / PROBES)];
        out[i] = work(h, 1000);
        /* The first children change nothing that is read, and warm up the code. */
        if (i % 5 == 4)
            change_in_child(i < 40 ? &out[0] : &table[i / 5 % PROBES * (WORDS / PROBES)]);
        EndPPR();
    }
    show("out", out, N);
    return 0;
}
