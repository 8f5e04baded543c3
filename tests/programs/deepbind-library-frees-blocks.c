/* A library loaded with RTLD_DEEPBIND binds the C library's allocator directly, and can still
 * measure, resize and free blocks that workers allocated. It is loaded before and after they start.
 *
 * library: consumer.c
 * adoption: 25% */
#define _GNU_SOURCE
#include <dlfcn.h>

#include <bop.h>

#include "work.h"

enum { N = 60 };

static unsigned long *blocks[N];

static void produce(void)
{
    for (int i = 0; i < N; i++) {
        BeginPPR();
        unsigned long *block = malloc(sizeof *block);
        REQUIRE(block);
        *block = work(i, 1000);
        blocks[i] = block;
        EndPPR();
    }
}

static void *load(void)
{
    void *library = dlopen("libconsumer.so", RTLD_LAZY | RTLD_DEEPBIND);
    REQUIRE(library);
    return library;
}

static void consume_and_close(void *library)
{
    unsigned long (*consume)(unsigned long *) = dlsym(library, "consume");
    REQUIRE(consume);
    for (int i = 0; i < N; i++)
        printf("%lx\n", consume(blocks[i]));
    REQUIRE(dlclose(library) == 0);
}

int main(void)
{
    void *early = load();
    produce();
    consume_and_close(early);
    produce();
    consume_and_close(load());
    return 0;
}
