/* An instance that reads its own code sees none of the patches that a worker makes. */
#define _GNU_SOURCE
#include <bop.h>

#include "work.h"

enum { N = 60 };

/* A load and a store, which a worker redirects since the counter's page is shared. */
void count(uint64_t *counter);
extern const char count_end[];
__asm__(".pushsection .text\n"
        "count: movq (%rdi), %rax\n"
        "incq %rax\n"
        "movq %rax, (%rdi)\n"
        "ret\n"
        "count_end:\n"
        ".popsection");

static uint64_t out[N];

int main(void)
{
    for (int i = 0; i < N; i++) {
        BeginPPR();
        const char *code = opaque((void *)count);
        out[i] = work(i, 1000);
        count(&out[i]);
        out[i] += checksum(code, count_end - code);
        EndPPR();
    }
    show("out", out, N);
    return 0;
}
