/* A table that has grown into its reservation is one mapping, which mremap can enlarge. */
#define _GNU_SOURCE
#include <errno.h>
#include <string.h>
#include <sys/mman.h>

#include <bop.h>

#include "work.h"

enum { N = 40, MIB = 1 << 20 };
static uint64_t out[N];

int main(void)
{
    char *table = mmap(NULL, 4 * MIB, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(mprotect(table, 2 * MIB, PROT_READ | PROT_WRITE) == 0);
    memset(table, 1, 2 * MIB);
    for (int i = 0; i < N; i++) {
        BeginPPR();
        out[i] = work(i + table[i * 4096], 2000);
        EndPPR();
    }
    REQUIRE(mprotect(table + 2 * MIB, 2 * MIB, PROT_READ | PROT_WRITE) == 0);
    memset(table + 2 * MIB, 2, 2 * MIB);
    table = mremap(table, 4 * MIB, 8 * MIB, MREMAP_MAYMOVE);
    printf("mremap: %s\n", table == MAP_FAILED ? strerror(errno) : "done");
    show("out", out, N);
    return 0;
}
