/* A program may begin to use the gs segment once workers have started. */
#define _GNU_SOURCE
#include <sys/syscall.h>
#include <unistd.h>

#include <bop.h>

#include "work.h"

enum { N = 60, ARCH_SET_GS = 0x1001 };

static uint64_t out[N], table[N];

int main(void)
{
#ifdef __x86_64__
    for (int i = 0; i < N; i++) {
        table[i] = (uint64_t)i * i;
        BeginPPR();
        uint64_t value = 0;
        if (i == N / 2)
            REQUIRE(syscall(SYS_arch_prctl, ARCH_SET_GS, table) == 0);
        if (i > N / 2)
            __asm__ volatile("mov %%gs:(,%1,8), %0" : "=r"(value) : "r"((uint64_t)i) : "memory");
        out[i] = work(value + i, 1000);
        EndPPR();
    }
#else
    SKIP_UNLESS(table[0], "only x86-64 has that register");
#endif
    show("out", out, N);
    return 0;
}
