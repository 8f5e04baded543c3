/*
 * Home must hear of a watched call from a library that is loaded with RTLD_DEEPBIND.
 * library: sealed.c
 */
#define _GNU_SOURCE
#include <dlfcn.h>

#include <bop.h>

#include "work.h"

enum { N = 80 };
static uint64_t out[N];
static _Alignas(4096) const int settings[1024] = {1};

int main(void)
{
    void *library = dlopen("libsealed.so", RTLD_NOW | RTLD_DEEPBIND);
    REQUIRE(library);
    void (*store)(int *, int) = dlsym(library, "store_sealed");
    int *setting = opaque((void *)settings);
    for (int i = 0; i < N; i++) {
        BeginPPR();
        out[i] = work(i + *setting, 2000);
        if (i == 21)
            store(setting, 1000);
        EndPPR();
    }
    show("out", out, N);
    return 0;
}
