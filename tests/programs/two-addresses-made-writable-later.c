/* As in two-addresses-of-one-page.c, but the mappings become writable only after they are made. */
#define _GNU_SOURCE
#include <sys/mman.h>
#include <unistd.h>

#include <bop.h>

#include "work.h"

enum { N = 100, PAGE = 4096 };

static uint64_t out[N];
static volatile uint64_t *pages[2];

static void map_both(int flags, int fd)
{
    for (int k = 0; k < 2; k++) {
        pages[k] = mmap((void *)pages[k], PAGE, PROT_READ, flags, fd, 0);
        REQUIRE(pages[k] != MAP_FAILED);
        REQUIRE(mprotect((void *)pages[k], PAGE, PROT_READ | PROT_WRITE) == 0);
    }
}

int main(void)
{
    int fd = memfd_create("page", 0);
    REQUIRE(fd >= 0 && ftruncate(fd, PAGE) == 0);
    map_both(MAP_PRIVATE | MAP_ANONYMOUS, -1);
    for (int i = 0; i < N; i++) {
        BeginPPR();
        pages[0][i] = work(i, 1000);
        out[i] = pages[1][i];
        pages[0][i] = 0;
        if (i == N / 2)
            map_both(MAP_SHARED | MAP_FIXED, fd);
        EndPPR();
    }
    show("out", out, N);
    return 0;
}
