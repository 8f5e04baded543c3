/* The runtime leaves the address space in one piece, and what the program then keeps in a huge
 * mapping is seen by later instances. */
#define _GNU_SOURCE
#include <sys/mman.h>

#include <bop.h>

#include "work.h"

enum { N = 60 };

#define TIB ((size_t)1 << 40)

static uint64_t *results[N], *sources[N];

static void loop(void)
{
    for (int i = 0; i < N; i++) {
        BeginPPR();
        uint64_t h = work(sources[i] ? *sources[i] : i, 1000), *result = malloc(sizeof h);
        REQUIRE(result);
        *result = h;
        results[i] = result;
        EndPPR();
    }
    for (int i = 0; i < N; i++)
        printf("%016" PRIx64 "\n", *results[i]);
}

int main(void)
{
    loop();
    char *huge =
        mmap(NULL, 80 * TIB, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    SKIP_UNLESS(huge != MAP_FAILED, "the address space is too small");
    for (int i = 0; i < N; i++) {
        sources[i] = (uint64_t *)(huge + i * TIB);
        REQUIRE(mprotect(sources[i], sizeof **sources, PROT_READ | PROT_WRITE) == 0);
        *sources[i] = *results[i];
    }
    loop();
    return 0;
}
