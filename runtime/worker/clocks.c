/*
 * clocks.c - clock readings in a worker.
 *
 * A scout may read any clock, since nothing that it does is kept. An instance
 * may do so only if the user has allowed readings to overlap.
 */
#include <sys/resource.h>
#include <sys/time.h>
#include <time.h>

#include "track/access.h"
#include "track/report.h"
#include "worker.h"

/* An instance's CPU time goes on from home's, as if home were running it. */
static uint64_t user_offset_ns, system_ns;

void clocks_begin_task(void)
{
    if (!inheritance.overlap_clocks)
        return;
    user_offset_ns = schedule->user_ns - os_clock(CLOCK_THREAD_CPUTIME_ID);
    system_ns = schedule->system_ns;
}

static uint64_t user_time(void)
{
    uint64_t ns = user_offset_ns + os_clock(CLOCK_THREAD_CPUTIME_ID);
    report_word(RECORD_CPU_TIME, 0, 0, ns);
    return ns;
}

static struct timeval to_timeval(uint64_t ns)
{
    return (struct timeval){(time_t)(ns / SECOND), (suseconds_t)(ns % SECOND / MICROSECOND)};
}

static bool read_into(long number, const uintptr_t *arguments, long *result)
{
    int which = (int)arguments[0];
    if (number == SYS_clock_gettime) {
        bool is_cpu = which == CLOCK_PROCESS_CPUTIME_ID || which == CLOCK_THREAD_CPUTIME_ID;
        uint64_t ns = is_cpu ? user_time() + system_ns : which >= 0 ? os_clock(which) : 0;
        struct timespec now = {(time_t)(ns / SECOND), (long)(ns % SECOND)};
        return ns && access_write(arguments[1], &now, sizeof now);
    }
    if (number == SYS_getrusage) {
        struct rusage usage = {.ru_utime = to_timeval(user_time()),
                               .ru_stime = to_timeval(system_ns)};
        return which != RUSAGE_CHILDREN && access_write(arguments[1], &usage, sizeof usage);
    }
    if (number == SYS_gettimeofday) {
        struct timeval now = to_timeval(os_clock(CLOCK_REALTIME));
        return !arguments[1] && access_write(arguments[0], &now, sizeof now);
    }
    *result = (long)(os_clock(CLOCK_REALTIME_COARSE) / SECOND);
    return !arguments[0] || access_write(arguments[0], result, sizeof *result);
}

bool clocks_has(long number)
{
    return number == SYS_clock_gettime || number == SYS_getrusage || number == SYS_gettimeofday ||
           number == SYS_time;
}

enum guess clocks_read(long number, const uintptr_t *arguments, long *result)
{
    *result = 0;
    return clocks_has(number) && (worker.mode != RECORDING || inheritance.overlap_clocks) &&
                   read_into(number, arguments, result)
               ? GUESSED
               : NO_GUESS;
}
