/*
 * Between runs of an inner loop, the program computes from all results what the next run reads.
 * adoption: 20%
 */
#include <bop.h>

#include "work.h"

enum { ROUNDS = 14, N = 2000, CENTRES = 4096 };

static uint64_t centres[CENTRES], nearest[N];

int main(void)
{
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < N; i++) {
            BeginPPR();
            uint64_t seed = i;
            for (int k = i % 64; k < CENTRES; k += 64)
                seed = seed * 31 + centres[k];
            nearest[i] = work(seed, 12);
            EndPPR();
        }
        for (int k = 0; k < CENTRES; k++)
            centres[k] = centres[k] / 2 + nearest[k % N];
        printf("%016" PRIx64 "\n", checksum(centres, sizeof centres));
    }
    return 0;
}
