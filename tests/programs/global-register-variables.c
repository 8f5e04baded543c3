/*
 * Gcc's global register variables keep their values across markers, with or without the runtime.
 * One is changed between regions, and the other by some instances.
 */
#include <bop.h>

#include "work.h"

#ifdef __clang__
static uint64_t step, seed;
#elif defined(__aarch64__)
__extension__ register uint64_t step __asm__("x28");
__extension__ register uint64_t seed __asm__("x19");
#else
__extension__ register uint64_t step __asm__("r15");
__extension__ register uint64_t seed __asm__("rbx");
#endif

enum { N = 60 };

static uint64_t out[N];

int main(void)
{
    /* The C library expects to find them as it left them. */
    uint64_t old_step = step, old_seed = seed;
    step = seed = 1;
    for (int i = 0; i < N; i++) {
        BeginPPR();
        out[i] = work(seed + step, 1000);
        if (i % 20 == 19)
            seed = out[i];
        EndPPR();
        step *= 3;
    }
    show("out", out, N);
    step = old_step;
    seed = old_seed;
    return 0;
}
