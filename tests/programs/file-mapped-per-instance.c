/* Each instance maps its own part of a file, works on it and unmaps it.
 *
 * adoption: 30% */
#define _GNU_SOURCE
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <bop.h>

#include "work.h"

enum { N = 100, PART = 16384 };

static uint64_t out[N];

int main(void)
{
    int fd = open("file", O_RDWR | O_CREAT, 0644);
    for (int i = 0; i < N; i++)
        REQUIRE(dprintf(fd, "%*d", PART, i) == PART);
    for (int i = 0; i < N; i++) {
        BeginPPR();
        void *part = mmap(NULL, PART, PROT_READ, i % 2 ? MAP_SHARED : MAP_PRIVATE, fd, i * PART);
        REQUIRE(part != MAP_FAILED);
        out[i] = work(checksum(part, PART), 1000);
        REQUIRE(munmap(part, PART) == 0);
        EndPPR();
    }
    show("out", out, N);
    return 0;
}
