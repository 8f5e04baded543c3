/* Reads every kind of clock. */
#ifndef BOP_TESTS_READ_CLOCKS_H
#define BOP_TESTS_READ_CLOCKS_H

#include <sys/resource.h>
#include <sys/time.h>
#include <time.h>

#include "work.h"

enum { CLOCKS = 7 };

struct readings {
    int64_t of[CLOCKS];
};

static inline int64_t nanoseconds(clockid_t clock)
{
    struct timespec now = {0};
    REQUIRE(clock_gettime(clock, &now) == 0);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

static inline struct readings read_clocks(void)
{
    struct timeval day = {0};
    struct rusage usage = {0};
    REQUIRE(gettimeofday(&day, NULL) == 0 && getrusage(RUSAGE_SELF, &usage) == 0);
    return (struct readings){{nanoseconds(CLOCK_MONOTONIC), nanoseconds(CLOCK_MONOTONIC_COARSE),
                              nanoseconds(CLOCK_PROCESS_CPUTIME_ID), clock(), time(NULL),
                              day.tv_sec * 1000000 + day.tv_usec,
                              usage.ru_utime.tv_sec * 1000000 + usage.ru_utime.tv_usec}};
}

/* Returns a bit for each clock that has gone back. */
static inline unsigned backwards(const struct readings *earlier, const struct readings *later)
{
    unsigned bits = 0;
    for (int k = 0; k < CLOCKS; k++)
        bits |= (unsigned)(later->of[k] < earlier->of[k]) << k;
    return bits;
}

#endif
