/* Output by each stdio function, made before an instance's work, does not stop the work from
 * running in parallel.
 *
 * libs: -fno-inline -fno-builtin -U_FORTIFY_SOURCE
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
