/* Optimised code expands putc_unlocked in place, and so moves the stream's pointer with no call.
 * The work before it still runs in parallel.
 *
 * adoption: 30% */
#define _GNU_SOURCE
#include <bop.h>

#include "work.h"

enum { N = 100 };

int main(void)
{
    for (int i = 0; i < N; i++) {
        BeginPPR();
        for (uint64_t h = work(i, 1000); h; h /= 2)
            putc_unlocked('0' + h % 2, stdout);
        putchar_unlocked('\n');
        EndPPR();
    }
    return 0;
}
