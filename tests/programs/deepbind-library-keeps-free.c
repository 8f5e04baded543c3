/*
 * A plug-in that has stored the address of free, as a default destructor, may call it on any block.
 * library: boxes.c
 */
#define _GNU_SOURCE
#include <dlfcn.h>

#include <bop.h>

#include "work.h"

enum { N = 40 };
static uint64_t out[N], *boxes[N];

int main(void)
{
    void *library = dlopen("libboxes.so", RTLD_NOW | RTLD_DEEPBIND);
    REQUIRE(library);
    void *(*make)(void) = dlsym(library, "box_new");
    void (*delete)(void *) = dlsym(library, "box_delete");
    ((void (*)(void *))dlsym(library, "boxes_start"))(NULL);
    for (int i = 0; i < N; i++) {
        BeginPPR();
        boxes[i] = make();
        *boxes[i] = work(i, 2000);
        EndPPR();
    }
    for (int i = 0; i < N; i++) {
        out[i] = *boxes[i];
        delete (boxes[i]);
    }
    show("out", out, N);
    return 0;
}
