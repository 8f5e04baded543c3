/* The plainest marked loop, for tests of the command and the installation. */
#include <bop.h>

#include "work.h"

enum { N = 100 };

static uint64_t out[N];

int main(void)
{
    for (int i = 0; i < N; i++) {
        BeginPPR();
        out[i] = work(i, 2000);
        EndPPR();
    }
    printf("%016" PRIx64 "\n", checksum(out, sizeof out));
    return 0;
}
