/* A recursion that overflows a lowered stack limit must do so in every instance. */
#include <setjmp.h>
#include <signal.h>
#include <sys/resource.h>

#include <bop.h>

#include "work.h"

enum { N = 40 };
static uint64_t out[N];
static sigjmp_buf escape;
static char signal_stack[65536];

static void on_overflow(int number)
{
    siglongjmp(escape, number);
}

static __attribute__((noinline)) uint64_t descend(int depth)
{
    char frame[1024];
    opaque(frame);
    uint64_t result = depth ? descend(depth - 1) + 1 : 0;
    opaque(frame);
    return result;
}

static __attribute__((noinline)) uint64_t attempt(void)
{
    return sigsetjmp(escape, 0) ? 0 : descend(600);
}

int main(void)
{
    sigaltstack(&(stack_t){signal_stack, 0, sizeof signal_stack}, NULL);
    sigaction(SIGSEGV,
              &(struct sigaction){.sa_handler = on_overflow, .sa_flags = SA_ONSTACK | SA_NODEFER},
              NULL);
    for (int round = 0; round < 2; round++) {
        for (int i = 0; i < N; i++) {
            BeginPPR();
            out[i] = work(i, 2000) ^ (round ? attempt() : 0);
            EndPPR();
        }
        REQUIRE(setrlimit(RLIMIT_STACK, &(struct rlimit){256 << 10, 256 << 10}) == 0);
    }
    show("out", out, N);
    return 0;
}
