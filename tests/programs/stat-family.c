/* Instances ask about a file, a link and a missing name in every way, and the file grows once.
 *
 * adoption: 30% */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <bop.h>

#include "work.h"

enum { N = 100 };

static uint64_t out[N];

static __attribute__((noinline)) uint64_t survey(int fd)
{
    struct stat by_name, of_link, by_descriptor, relative;
    struct statx extended;
    REQUIRE(stat("link", &by_name) == 0 && lstat("link", &of_link) == 0);
    REQUIRE(fstat(fd, &by_descriptor) == 0 && fstatat(AT_FDCWD, "file", &relative, 0) == 0);
    REQUIRE(statx(AT_FDCWD, "file", 0, STATX_SIZE, &extended) == 0 && access("file", R_OK) == 0);
    REQUIRE(stat("missing", &relative) == -1 && errno == ENOENT);
    return by_name.st_size + 3 * of_link.st_size + 5 * by_descriptor.st_size +
           7 * relative.st_size + 11 * extended.stx_size;
}

int main(void)
{
    int fd = open("file", O_RDWR | O_CREAT, 0644);
    REQUIRE(fd >= 0 && write(fd, "text", 4) == 4 && symlink("file", "link") == 0);
    for (int i = 0; i < N; i++) {
        BeginPPR();
        out[i] = work(survey(fd), 1000);
        if (i == N / 2)
            REQUIRE(write(fd, "more", 4) == 4);
        EndPPR();
    }
    show("out", out, N);
    return 0;
}
