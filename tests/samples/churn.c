/* Prints the picoseconds that a malloc and a free take, at best. It has no markers. */
#include <time.h>

#include "work.h"

enum { LIVE = 256, PAIRS = 200000, ROUNDS = 15 };

static long now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

int main(void)
{
    static void *blocks[LIVE];
    long best = 0;
    for (int round = 0; round < ROUNDS; round++) {
        long began = now_ns();
        for (unsigned k = 0; k < PAIRS; k++) {
            free(blocks[k % LIVE]);
            blocks[k % LIVE] = opaque(malloc(8 + (k * 2654435761U >> 23)));
        }
        long took = now_ns() - began;
        best = best && best < took ? best : took;
    }
    printf("%ld\n", best * 1000 / PAIRS);
    return 0;
}
