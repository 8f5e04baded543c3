/* Closing a stream that the C library has mapped must release the lock on its file. */
#include <sys/file.h>

#include <bop.h>

#include "work.h"

enum { N = 40 };
static uint64_t out[N];

int main(void)
{
    FILE *file = fopen("data", "w");
    REQUIRE(file && fputs("some data\n", file) >= 0 && fclose(file) == 0);
    REQUIRE((file = fopen("data", "rm")) && flock(fileno(file), LOCK_EX) == 0);
    int seed = getc(file);
    for (int i = 0; i < N; i++) {
        BeginPPR();
        out[i] = work(i + seed, 2000);
        EndPPR();
    }
    REQUIRE(fclose(file) == 0 && (file = fopen("data", "r")));
    printf("flock %d\n", flock(fileno(file), LOCK_EX | LOCK_NB));
    show("out", out, N);
    return 0;
}
