/* abort in one instance must kill the program with SIGABRT: flushed output intact, buffered output
 * lost, no atexit handler.
 *
 * adoption: none (it dies by a signal)
 */
#define _GNU_SOURCE
#include <sys/resource.h>

#include <bop.h>

#include "work.h"

enum { N = 48 };

static uint64_t out[N];

static void never(void)
{
    fputs("atexit handler ran\n", stderr);
}

int main(void)
{
    REQUIRE(setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}) == 0);
    REQUIRE(atexit(never) == 0 && setvbuf(stdout, NULL, _IOFBF, 4096) == 0);
    for (int i = 0; i < N; i++) {
        BeginPPR();
        if (i == 32)
            fputs("too far\n", stderr);
        uint64_t h = work(i, 1000);
        if (i == 31) {
            fprintf(stderr, "giving up with %016" PRIx64 "\n", checksum(out, sizeof out));
            abort();
        }
        out[i] = work(h, 1000);
        printf("%d %016" PRIx64 "\n", i, out[i]);
        if (i == 12 || i == 27)
            fflush(stdout);
        EndPPR();
    }
    return 0;
}
