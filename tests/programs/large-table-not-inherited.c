/* A worker gets zeros, or nothing, for tables marked MADV_WIPEONFORK and MADV_DONTFORK. The
 * instances that read them still see their contents. */
#define _GNU_SOURCE
#include <string.h>
#include <sys/mman.h>

#include <bop.h>

#include "work.h"

enum { N = 80, SIZE = 2 << 20 };

static uint64_t out[N];

static unsigned char *make_table(int advice)
{
    void *table = mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(table != MAP_FAILED && madvise(table, SIZE, advice) == 0);
    return memset(table, advice, SIZE);
}

int main(void)
{
    const unsigned char *wiped = make_table(MADV_WIPEONFORK), *absent = make_table(MADV_DONTFORK);
    for (int i = 0; i < N; i++) {
        BeginPPR();
        uint64_t h = work(i, 1000);
        if (i % 7 == 3)
            h += wiped[i * 9973];
        if (i % 11 == 5)
            h += absent[i * 9973];
        out[i] = h;
        EndPPR();
    }
    show("out", out, N);
    return 0;
}
