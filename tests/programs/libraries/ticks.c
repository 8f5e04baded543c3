/* A simulated clock, as in tests and in libfaketime's "i" mode: each reading is a millisecond
 * later. */
#define _GNU_SOURCE
#include <time.h>
int clock_gettime(clockid_t clock, struct timespec *now)
{
    static long ticks;
    (void)clock;
    ticks++;
    *now = (struct timespec){ticks / 1000, ticks % 1000 * 1000000};
    return 0;
}
