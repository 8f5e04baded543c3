/* The last user of a System V segment must see that it is the last. */
#include <sys/shm.h>

#include <bop.h>

#include "work.h"

enum { N = 40 };
static uint64_t out[N];

int main(void)
{
    struct shmid_ds status;
    int id = shmget(IPC_PRIVATE, 65536, 0600);
    SKIP_UNLESS(id >= 0, "no System V shared memory");
    const uint64_t *table = shmat(id, NULL, 0);
    REQUIRE(shmctl(id, IPC_RMID, NULL) == 0);
    for (int i = 0; i < N; i++) {
        BeginPPR();
        out[i] = work(table[i] + i, 2000);
        EndPPR();
    }
    REQUIRE(shmctl(id, IPC_STAT, &status) == 0);
    printf("attached %d\n", (int)status.shm_nattch);
    show("out", out, N);
    return 0;
}
