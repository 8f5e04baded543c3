/* A deliberate store through a null pointer must kill the program with SIGSEGV, with all earlier
 * output intact and none from later instances.
 *
 * adoption: none (it dies by a signal)
 */
#define _GNU_SOURCE
#include <sys/resource.h>

#include <bop.h>

#include "work.h"

enum { N = 48 };

static uint64_t cell[N];
static uint64_t *volatile target[N];

int main(void)
{
    REQUIRE(setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}) == 0);
    REQUIRE(setvbuf(stdout, NULL, _IOLBF, 4096) == 0);
    for (int i = 0; i < N; i++)
        target[i] = &cell[i];
    for (int i = 0; i < N; i++) {
        BeginPPR();
        uint64_t h = work(i, 1000);
        if (i >= 29)
            fprintf(stderr, "entering %d\n", i);
        *target[i] = h;
        printf("%d %016" PRIx64 "\n", i, work(h, 1000));
        if (i == 30)
            target[31] = NULL;
        EndPPR();
    }
    return 0;
}
