/* The processor's own counter, read without any call, must not run backwards between instances. */
#include <bop.h>

#include "work.h"

enum { N = 60 };

/* On a page of its own: a worker may be unable to run any code on the same one. */
uint64_t read_counter(void);
__asm__(".pushsection .text\n"
        ".balign 65536\n"
#ifdef __aarch64__
        "read_counter: isb\n"
        "mrs x0, cntvct_el0\n"
#else
        "read_counter: rdtscp\n"
        "shl $32, %rdx\n"
        "or %rdx, %rax\n"
#endif
        "ret\n"
        ".balign 65536\n"
        ".popsection");

static uint64_t out[N], readings[N];

int main(void)
{
    for (int i = 0; i < N; i++) {
        BeginPPR();
        out[i] = work(i, i % 2 ? 500 : 1500);
        readings[i] = read_counter();
        EndPPR();
    }
    for (int i = 1; i < N; i++)
        if (readings[i] < readings[i - 1])
            printf("instance %d ended before the one that precedes it\n", i);
    show("out", out, N);
    return 0;
}
