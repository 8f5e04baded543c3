/* Each instance opens a file, seeks, reads it in both ways and closes it before its work.
 *
 * adoption: 30% */
#define _GNU_SOURCE
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <bop.h>

#include "work.h"

enum { N = 100, SIZE = 6000 };

static uint64_t out[N];

static void make_files(void)
{
    for (int i = 0; i < N; i++) {
        char name[16];
        snprintf(name, sizeof name, "%d", i);
        FILE *file = fopen(name, "w");
        REQUIRE(file && fprintf(file, "%*d", SIZE + i, i) > 0 && fclose(file) == 0);
    }
}

static __attribute__((noinline)) uint64_t digest(int i)
{
    char name[16], bytes[2 * SIZE] = {0};
    snprintf(name, sizeof name, "%d", i);
    int fd = open(name, O_RDONLY);
    off_t size = lseek(fd, 0, SEEK_END);
    REQUIRE(fd >= 0 && lseek(fd, 10, SEEK_SET) == 10);
    REQUIRE(read(fd, bytes, sizeof bytes) == size - 10 && lseek(fd, 0, SEEK_CUR) == size);
    REQUIRE(pread(fd, bytes, 100, size - 5) == 5 && close(fd) == 0);
    return checksum(bytes, sizeof bytes) + fd;
}

int main(void)
{
    make_files();
    for (int i = 0; i < N; i++) {
        BeginPPR();
        out[i] = work(digest(i), 1000);
        EndPPR();
    }
    show("out", out, N);
    return 0;
}
