/* The checking forms of stdio output run in parallel like the plain ones.
 *
 * libs: -fno-inline -O2 -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2
 * adoption: 30% */
#define _GNU_SOURCE
#include <bop.h>

#include "print-somehow.h"

enum { N = 6 * WAYS_TO_PRINT };

int main(void)
{
    for (int i = 0; i < N; i++) {
        BeginPPR();
        print_somehow(i);
        printf("%016" PRIx64 "\n", work(i, 1000));
        EndPPR();
    }
    return 0;
}
