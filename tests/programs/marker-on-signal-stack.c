/* Markers in a handler whose stack lies inside the main one leave the frames below it alone. */
#define _GNU_SOURCE
#include <signal.h>

#include <bop.h>

#include "work.h"

enum { N = 30, STACK_SIZE = 64 << 10 };

static const uint64_t *table;
static uint64_t out[N];

static __attribute__((noinline)) void loop(int unused)
{
    (void)unused;
    for (int i = 0; i < N; i++) {
        BeginPPR();
        out[i] = work(table[i], 1000);
        EndPPR();
    }
}

static __attribute__((noinline)) void loop_in_handler(void)
{
    uint64_t local[N];
    for (int i = 0; i < N; i++)
        local[i] = work(i, 1);
    table = opaque(local);
    REQUIRE(raise(SIGUSR1) == 0);
    table = out;
}

int main(void)
{
    char stack[STACK_SIZE];
    struct sigaction action = {.sa_handler = loop, .sa_flags = SA_ONSTACK};
    REQUIRE(sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL) == 0);
    REQUIRE(sigaction(SIGUSR1, &action, NULL) == 0);
    loop_in_handler();
    show("in the handler", out, N);
    loop(0);
    show("on the main stack", out, N);
    return 0;
}
