/* Instances see zeros where free has unmapped a large table and a new mapping has taken its place.
 * Neither step is a page fault. */
#define _GNU_SOURCE
#include <malloc.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <bop.h>

#include "work.h"

enum { ROUNDS = 20, N = 80, SIZE = 1 << 20, PROBES = 8, PAGE = 4096 };

static uint64_t out[N];

static __attribute__((noinline)) void replace(void *block)
{
    void *start = (void *)((uintptr_t)block / PAGE * PAGE);
    free(block);
    REQUIRE(mmap(start, SIZE, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == start);
}

static __attribute__((noinline)) void run(int last_with_table)
{
    unsigned char *table = malloc(SIZE);
    const unsigned char *place = opaque(table);
    REQUIRE(table);
    memset(table, 1, SIZE);
    for (int i = 0; i < N; i++) {
        BeginPPR();
        uint64_t h = 0;
        for (size_t k = 1; k < PROBES; k++)
            h = 2 * h + place[k * (SIZE / PROBES)];
        out[i] = work(h, 300);
        /* The first call takes the faults that the code itself causes. */
        if (i == 0)
            replace(malloc(SIZE));
        if (i == last_with_table)
            replace(table);
        EndPPR();
    }
    printf("%" PRIx64 "\n", checksum(out, sizeof out));
}

int main(void)
{
    REQUIRE(mallopt(M_MMAP_THRESHOLD, SIZE / 2));
    for (int round = 0; round < ROUNDS; round++) {
        fflush(stdout);
        /* A new process has learned nothing yet that would keep the table from being watched. */
        pid_t child = round < ROUNDS - 1 ? fork() : 0;
        if (child) {
            REQUIRE(child > 0 && waitpid(child, NULL, 0) == child);
            continue;
        }
        run(45 + round);
        break;
    }
    return 0;
}
