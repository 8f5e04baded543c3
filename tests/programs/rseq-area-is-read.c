/* The thread's registered rseq area must hold the number of a processor. */
#if __has_include(<sys/rseq.h>)
#include <sys/rseq.h>
#endif

#include <bop.h>

#include "work.h"

enum { N = 40 };
static uint64_t out[N], is_known[N];

int main(void)
{
#ifndef RSEQ_SIG
    SKIP_UNLESS(0, "the C library has no rseq");
#else
    SKIP_UNLESS(__rseq_size, "the kernel has no rseq");
    for (int i = 0; i < N; i++) {
        BeginPPR();
        volatile struct rseq *area = (void *)((char *)__builtin_thread_pointer() + __rseq_offset);
        is_known[i] = (int)area->cpu_id >= 0;
        out[i] = work(i, 2000);
        EndPPR();
    }
#endif
    show("is_known", is_known, N);
    show("out", out, N);
    return 0;
}
