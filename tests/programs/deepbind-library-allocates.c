/* A library loaded with RTLD_DEEPBIND binds the C library's malloc directly, and its allocations
 * are still no dependence between instances.
 *
 * library: churner.c
 * adoption: 25% */
#define _GNU_SOURCE
#include <dlfcn.h>

#include <bop.h>

#include "work.h"

enum { N = 60 };

static uint64_t out[N];

int main(void)
{
    void *library = dlopen("libchurner.so", RTLD_NOW | RTLD_DEEPBIND);
    unsigned long (*churn)(unsigned long) = library ? dlsym(library, "churn") : NULL;
    REQUIRE(churn);
    churn(0);
    for (int i = 0; i < N; i++) {
        BeginPPR();
        out[i] = churn(work(churn(i), 1000));
        EndPPR();
    }
    show("out", out, N);
    return 0;
}
