/* An instruction that already has a stub, from reading the instance's own bytes, must still record
 * the read when it reaches bytes that the instance before has written. */
#include <bop.h>

#include "work.h"

enum { N = 96 };

static uint64_t out[N + 1];

static __attribute__((noinline)) uint64_t load(const volatile uint64_t *from)
{
    return *from * 3 + 1;
}

int main(void)
{
    for (int i = 1; i <= N; i++) {
        BeginPPR();
        out[i] = i;
        uint64_t h = load(&out[i]);
        h += load(&out[i % 5 ? i : i - 1]);
        out[i] = work(h, 1000);
        EndPPR();
    }
    show("out", out, N + 1);
    return 0;
}
