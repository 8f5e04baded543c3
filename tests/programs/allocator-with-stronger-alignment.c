/*
 * Blocks must keep what the program's allocator promises of them.
 * library: aligning.c
 * libs: -laligning
 */
#include <bop.h>

#include "work.h"

enum { N = 40 };
static uint64_t out[N];

int main(void)
{
    int misaligned = 0;
    for (int i = 0; i < N; i++) {
        BeginPPR();
        void *a = opaque(malloc(80)), *b = opaque(malloc(80));
        out[i] = work(i, 2000);
        misaligned += ((uintptr_t)a | (uintptr_t)b) % 64 != 0;
        free(a);
        free(b);
        EndPPR();
    }
    printf("misaligned %d\n", misaligned);
    show("out", out, N);
    return 0;
}
