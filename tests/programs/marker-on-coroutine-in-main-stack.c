/* A loop runs on the main stack, and then at about the same address on a coroutine's stack that
 * is a local array. The frames below it are then live. */
#define _GNU_SOURCE
#include <ucontext.h>

#include <bop.h>

#include "work.h"

enum { N = 30, STACK_SIZE = 64 << 10, TABLE_SIZE = 64 };

static ucontext_t scheduler, coroutine;
static const uint64_t *table;
static uint64_t out[N];

static __attribute__((noinline)) void loop(void)
{
    for (int i = 0; i < N; i++) {
        BeginPPR();
        out[i] = work(table[i], 1000);
        EndPPR();
    }
    show("out", out, N);
}

static __attribute__((noinline)) void switch_to(char *stack)
{
    uint64_t local[TABLE_SIZE];
    for (int i = 0; i < TABLE_SIZE; i++)
        local[i] = work(i, 1);
    table = opaque(local);
    REQUIRE(getcontext(&coroutine) == 0);
    coroutine.uc_stack = (stack_t){.ss_sp = stack, .ss_size = STACK_SIZE};
    coroutine.uc_link = &scheduler;
    makecontext(&coroutine, loop, 0);
    REQUIRE(swapcontext(&scheduler, &coroutine) == 0);
    table = NULL;
}

static __attribute__((noinline)) void loop_as_coroutine(void)
{
    char stack[STACK_SIZE];
    switch_to(opaque(stack));
}

int main(void)
{
    static const uint64_t zeros[TABLE_SIZE];
    table = zeros;
    loop();
    loop_as_coroutine();
    return 0;
}
