/* Markers leave alone a register that holds a global variable, whether or not instances change it.
 * Clang has no such variables, so there it is an ordinary one.
 */
#include <bop.h>

#if defined(__clang__)
static unsigned long scale;
#elif defined(__aarch64__)
register unsigned long scale __asm__("x27");
#else
register unsigned long scale __asm__("r14");
#endif

#include "work.h"

enum { N = 120 };

static uint64_t out[N];

static __attribute__((noinline)) void run(void)
{
    for (int i = 0; i < N; i++) {
        BeginPPR();
        out[i] = work(scale * i, 1000);
        if (i % 25 == 24)
            scale += out[i] % 100;
        EndPPR();
    }
}

int main(void)
{
    unsigned long callers = scale;
    scale = 7;
    run();
    show("out", out, N);
    printf("%lu\n", scale);
    scale = callers;
    return 0;
}
