/* Most instances overwrite a buffer before they read it. A few read what the last one left. */
#include <bop.h>

#include "work.h"

enum { N = 3000, WORDS = 1024, PASSES = 40 };

static volatile uint64_t scratch[WORDS];
static uint64_t out[N];

int main(void)
{
    for (int i = 0; i < N; i++) {
        BeginPPR();
        uint64_t h = i % 97 == 96 ? scratch[i % WORDS] : (uint64_t)i;
        for (int k = 0; k < WORDS; k++)
            scratch[k] = h + k;
        for (int k = 0; k < PASSES * WORDS; k++)
            h = (h ^ h >> 29) * 0x9e3779b97f4a7c15 + scratch[k % WORDS];
        out[i] = h;
        EndPPR();
    }
    printf("%016" PRIx64 "\n", checksum(out, sizeof out));
    return 0;
}
