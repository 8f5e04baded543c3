/*
 * clock.h - times, in seconds.
 */
#ifndef BOP_CLOCK_H
#define BOP_CLOCK_H

#include <sys/resource.h>
#include <time.h>

static inline double clock_seconds(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec * 1e-9;
}

static inline double clock_cpu_seconds(const struct rusage *usage)
{
    return usage->ru_utime.tv_sec + usage->ru_stime.tv_sec +
           (usage->ru_utime.tv_usec + usage->ru_stime.tv_usec) * 1e-6;
}

#endif
