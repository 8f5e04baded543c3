/*
 * Every eighth instance rewrites a large buffer, and the rest are small. The first one pauses, or
 * home would take the workers' tasks over before they had used much memory.
 *
 *     hungry MEBIBYTES PAUSE_MILLISECONDS
 */
#include <string.h>
#include <unistd.h>

#include <bop.h>

#include "work.h"

enum { N = 64 };

static uint64_t out[N];

int main(int argc, char **argv)
{
    REQUIRE(argc == 3);
    size_t size = strtoul(argv[1], NULL, 10) << 20;
    useconds_t pause_us = strtoul(argv[2], NULL, 10) * 1000;
    unsigned char *buffer = calloc(size, 1);
    REQUIRE(buffer);
    for (int i = 0; i < N; i++) {
        BeginPPR();
        if (i == 0)
            usleep(pause_us);
        out[i] = work(i, 3000);
        if (i % 8 == 7) {
            memset(opaque(buffer), i, size);
            out[i] += checksum(buffer + size / 2, 100);
        }
        EndPPR();
    }
    show("out", out, N);
    free(buffer);
    return 0;
}
