/*
 * A task of many short instances reaches the end of its loop, and the program then reads all
 * results. The result is right, and the task is not lost for that.
 * adoption: 25%
 */
#include <bop.h>

#include "work.h"

enum { LOOPS = 40, N = 400, STRIDE = 64 };

static uint64_t out[LOOPS][N][STRIDE];

int main(void)
{
    uint64_t sum = 0;
    for (int loop = 0; loop < LOOPS; loop++) {
        for (int i = 0; i < N; i++) {
            BeginPPR();
            out[loop][i][0] = work(loop * N + i, 20);
            EndPPR();
        }
        for (int i = 0; i < N; i++)
            sum += out[loop][i][0];
    }
    printf("%016" PRIx64 "\n", sum);
    return 0;
}
