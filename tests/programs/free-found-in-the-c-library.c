/* Pointers from dlsym on the C library's own handle, taken before the first marker, can resize and
 * free a worker's block.
 * adoption: 25% */
#define _GNU_SOURCE
#include <dlfcn.h>

#include <bop.h>

#include "work.h"

enum { N = 100 };

static void (*release)(void *);
static void *(*resize)(void *, size_t);

int main(void)
{
    static uint64_t *blocks[N];
    void *library = dlopen("libc.so.6", RTLD_LAZY);
    REQUIRE(library);
    release = (void (*)(void *))dlsym(library, "free");
    resize = (void *(*)(void *, size_t))dlsym(library, "realloc");
    for (int i = 0; i < N; i++) {
        BeginPPR();
        uint64_t h = work(i, 1000), *block = malloc(sizeof h);
        REQUIRE(block);
        *block = h;
        blocks[i] = block;
        EndPPR();
    }
    for (int i = 0; i < N; i++) {
        uint64_t *block = i % 2 ? resize(blocks[i], 5000) : blocks[i];
        printf("%016" PRIx64 "\n", *block);
        release(block);
    }
    return 0;
}
