/* mimalloc's realloc(p, 0) returns a block, so a program that runs on it may take NULL for failure.
 * env: LD_PRELOAD=libmimalloc.so.2
 */
#define _GNU_SOURCE
#include <dlfcn.h>

#include <bop.h>

#include "work.h"

enum { N = 40 };
static uint64_t *found[N];
static size_t counts[N];

int main(void)
{
    SKIP_UNLESS(dlsym(RTLD_DEFAULT, "mi_malloc"), "mimalloc is not installed");
    for (int i = 0; i < N; i++) {
        BeginPPR();
        found[i] = malloc(8 * sizeof *found[i]);
        found[i][0] = work(i, 1500);
        counts[i] = found[i][0] % 2;
        EndPPR();
    }
    for (int i = 0; i < N; i++) {
        found[i] = realloc(found[i], counts[i] * sizeof *found[i]);
        printf("%d: %s\n", i, found[i] ? "shrunk to fit" : "out of memory");
    }
    return 0;
}
