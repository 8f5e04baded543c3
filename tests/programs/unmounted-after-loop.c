/* Workers do not keep a file system busy: not as their working folder, nor by a file that they have
 * opened. It is unmounted once by the program, and once by a child. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <sys/mount.h>
#include <sys/wait.h>
#include <unistd.h>

#include <bop.h>

#include "own-mounts.h"
#include "work.h"

enum { N = 40 };

static uint64_t out[N];

static void mount_and_read(void)
{
    REQUIRE(mount("none", "place", "tmpfs", 0, NULL) == 0 && chdir("place") == 0);
    write_file("data", "%100u", 0);
    int fd = open("data", O_RDONLY);
    for (int i = 0; i < N; i++) {
        unsigned char byte;
        REQUIRE(read(fd, &byte, 1) == 1);
        BeginPPR();
        out[i] = work(out[i] + i + byte, 1000);
        EndPPR();
    }
    REQUIRE(getppid() > 0); /* no scout gets past this, so none closes the file */
    REQUIRE(close(fd) == 0 && chdir("..") == 0);
}

int main(void)
{
    have_own_mounts();
    mount_and_read();
    printf("unmounting: %d\n", umount("place"));

    mount_and_read();
    int status = -1;
    pid_t child = fork();
    if (child == 0)
        _exit(umount("place"));
    REQUIRE(waitpid(child, &status, 0) == child);
    printf("unmounting in a child: %d\n", status);
    show("out", out, N);
    return 0;
}
