/* By default no clock runs backwards from one instance to the next, however it is read. */
#define _GNU_SOURCE
#include <bop.h>

#include "read-clocks.h"

enum { N = 60 };

static struct readings readings[N];

int main(void)
{
    for (int i = 0; i < N; i++) {
        BeginPPR();
        work(i, 1000);
        readings[i] = read_clocks();
        work(i, 200);
        EndPPR();
    }
    for (int i = 1; i < N; i++)
        printf("%d: clocks %#x ran backwards\n", i, backwards(&readings[i - 1], &readings[i]));
    return 0;
}
