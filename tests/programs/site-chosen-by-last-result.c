/* A scout lacks the result that chooses between two regions, so it often enters the wrong one. */
#include <bop.h>

#include "work.h"

enum { N = 100 };

static uint64_t out[N + 1];

int main(void)
{
    for (int i = 1; i <= N; i++) {
        if (out[i - 1] % 8 == 1) {
            BeginPPR(1);
            out[i] = work(i, 1000) + 1;
            EndPPR(1);
        } else {
            BeginPPR(2);
            out[i] = work(i, 1000);
            EndPPR(2);
        }
    }
    show("out", out, N + 1);
    return 0;
}
