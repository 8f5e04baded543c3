/* Jemalloc discards a freed block's pages with madvise, which workers may not outlive. That must
 * be safe when it is the runtime that frees the block, on an adopted instance's behalf.
 *
 * env: LD_PRELOAD=libjemalloc.so.2 MALLOC_CONF=dirty_decay_ms:0 */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <string.h>

#include <bop.h>

#include "work.h"

enum { N = 80, BLOCK_SIZE = 128 << 10 };

static unsigned char *blocks[N];
static uint64_t out[N];

int main(void)
{
    SKIP_UNLESS(dlsym(RTLD_DEFAULT, "mallctl"), "jemalloc is not installed");
    for (int i = 0; i < N; i++) {
        REQUIRE(blocks[i] = malloc(BLOCK_SIZE));
        memset(blocks[i], i, BLOCK_SIZE);
    }
    for (int i = 0; i < N; i++) {
        BeginPPR();
        out[i] = work(blocks[i][0], 2000);
        if (i % 5 == 4)
            free(blocks[i]);
        EndPPR();
    }
    show("out", out, N);
    return 0;
}
