/* A mapping keeps its file open, with any flock. Once the program has removed its own, the lock is
 * free, the file can be sealed, and a System V segment that was due for removal is gone. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <unistd.h>

#include <bop.h>

#include "work.h"

enum { N = 30, SIZE = 4096 };

static uint64_t out[N];

static void loop(void)
{
    for (int i = 0; i < N; i++) {
        BeginPPR();
        out[i] = work(out[i] + i, 1000);
        EndPPR();
    }
}

static void *map(int fd, int protection, int flags)
{
    REQUIRE(fd >= 0 && ftruncate(fd, SIZE) == 0);
    void *mapping = mmap(NULL, SIZE, protection, flags, fd, 0);
    REQUIRE(mapping != MAP_FAILED);
    return mapping;
}

int main(void)
{
    int fd = open("locked", O_RDWR | O_CREAT, 0644);
    void *mapping = map(fd, PROT_READ, MAP_PRIVATE);
    REQUIRE(flock(fd, LOCK_EX) == 0 && close(fd) == 0);
    loop();
    REQUIRE(munmap(mapping, SIZE) == 0);
    printf("locking: %d\n", flock(open("locked", O_RDONLY), LOCK_EX | LOCK_NB));

    fd = memfd_create("sealed", MFD_ALLOW_SEALING);
    mapping = map(fd, PROT_READ | PROT_WRITE, MAP_SHARED);
    loop();
    REQUIRE(mmap(mapping, SIZE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) ==
            mapping);
    printf("sealing: %d\n", fcntl(fd, F_ADD_SEALS, F_SEAL_WRITE));

    struct shmid_ds status;
    int segment = shmget(IPC_PRIVATE, SIZE, 0600);
    SKIP_UNLESS(segment >= 0, "there is no System V shared memory");
    mapping = shmat(segment, NULL, 0);
    REQUIRE(shmctl(segment, IPC_RMID, NULL) == 0 && mapping != (void *)-1);
    loop();
    REQUIRE(shmdt(mapping) == 0);
    printf("looking up: %d\n", shmctl(segment, IPC_STAT, &status));

    show("out", out, N);
    return 0;
}
