/*
 * calls.c - passes calls whose effects only home may have.
 *
 * The segment ends before the call, and the next begins after a guess at what
 * the call does. Home makes the real call and then checks the next segment
 * against the real outcome, so a wrong guess only loses work.
 */
#include <errno.h>
#include <limits.h>
#include <sys/mman.h>
#include <time.h>

#include "chaos.h"
#include "files.h"
#include "home/home.h"
#include "track/access.h"
#include "track/stack.h"
#include "worker.h"

/* Where the library call that is being guessed returns to, or 0. */
static uintptr_t guess_returns_to;

/* Home makes its calls on the stack below the program's, which must be the main one. */
static struct segment *end_before_call(struct context *context, enum joint end)
{
    if (!range_holds(flow_stack, context_sp(context)))
        task_refuse(context, STOP_ACCESS, context_sp(context));
    struct segment *segment = record_end(context, end, end == AT_CALL);
    if (!segment)
        task_abandon();
    return segment;
}

static enum guess guess_system_call(long number, const uintptr_t *arguments, long *result)
{
    *result = 0;
    switch (number) {
    case SYS_getpid:
    case SYS_gettid:
        *result = inheritance.home;
        return GUESSED;
    case SYS_futex: /* with one thread, a program only wakes, and wakes nobody */
    case SYS_fsync:
    case SYS_fdatasync:
    case SYS_fadvise64:
    case SYS_ftruncate:
    case SYS_sched_yield:
    case SYS_nanosleep:
    case SYS_clock_nanosleep:
    case SYS_mkdirat:
    case SYS_renameat:
    case SYS_unlinkat:
#if ARCH_HAS_OLD_CALLS
    case SYS_mkdir:
    case SYS_rename:
    case SYS_unlink:
#endif
        return GUESSED;
    default:
        return files_guess(number, arguments, result);
    }
}

void calls_system(struct context *context)
{
    long number, result = 0;
    uintptr_t arguments[6];
    context_system_call(context, &number, arguments);
    if (clocks_read(number, arguments, &result) == GUESSED) {
        context_pass_system_call(context, result);
        return;
    }
    if (worker.mode == RECORDING && !flow.frame)
        task_leave_gap_to_home(context, false);
    /* Only in an instance can home be told where to put a mapping. */
    if (number == SYS_mmap && worker.mode != RECORDING)
        task_refuse(context, STOP_SYSTEM_CALL, SYS_mmap);

    struct segment *segment =
        worker.mode == RECORDING ? end_before_call(context, AT_SYSCALL) : NULL;
    for (enum guess guess = MUST_WAIT; guess != GUESSED;) {
        uint32_t news = schedule->news;
        guess = guess_system_call(number, arguments, &result);
        if (guess == NO_GUESS)
            task_refuse(context, clocks_has(number) ? STOP_CLOCK : STOP_SYSTEM_CALL,
                        (uint64_t)number);
        if (guess == MUST_WAIT)
            task_wait(context, news);
    }
    result -= number != SYS_mmap && chaos_one_in(32);
    context_pass_system_call(context, result);
    if (segment) {
        segment->placement = number == SYS_mmap ? (uintptr_t)result : 0;
        record_begin(context, AT_SYSCALL);
    }
}

/* The guess is to run the function, on the worker's copy of the stream, and swallow its writes. */
void calls_output(struct context *context, enum hook hook)
{
    const struct hook_info *info = &hook_info[hook];
    if (worker.mode == RECORDING && !flow.frame)
        task_leave_gap_to_home(context, true);
    /* A scout's arguments may be rubbish, since they often come from the body that it skipped. */
    if (worker.mode == SCOUTING && info->kind != CLOSE) {
        bool echoes = info->kind == OUTPUT && info->detail >= 0;
        worker_return(context, echoes ? context_argument(context, (unsigned)info->detail) : 0);
        return;
    }
    if (worker.mode == RECORDING) {
        end_before_call(context, AT_CALL)->hook = (uint16_t)hook;
        if (!context_get_return(context, &guess_returns_to, access_read) ||
            !context_set_return(context, (uintptr_t)arch_return_gate, access_write))
            task_abandon();
    }
    context->pc = hook_next[hook];
}

void calls_output_returned(struct context *context)
{
    if (worker.mode != GUESSING)
        task_abandon();
    context->pc = guess_returns_to;
    if (chaos_one_in(32))
        context_set_result(context, (uintptr_t)-1);
    context_complete(context, true);
    record_begin(context, AT_CALL);
}

/* A segment that went past the hook would take home past it too. */
void calls_watched(struct context *context, enum hook hook)
{
    uintptr_t given[6], arguments[6];
    for (unsigned i = 0; i < COUNT_OF(given); i++)
        given[i] = context_argument(context, i);
    long number = hooks_system_call(hook, given, arguments);
    if (number == SYS_openat) {
        static char path[PATH_MAX];
        bool is_read =
            worker.mode == RECORDING && access_read_string(path, arguments[1], sizeof path);
        arguments[1] = is_read ? (uintptr_t)path : 0;
    }
    if (home_must_foresee(number, arguments))
        task_refuse(context, STOP_SYSTEM_CALL, (uint64_t)number);
    context->pc = hook_next[hook];
}

void calls_clock(struct context *context, enum hook hook)
{
    uintptr_t arguments[] = {context_argument(context, 0), context_argument(context, 1)};
    long number = hook == HOOK_time           ? SYS_time
                  : hook == HOOK_gettimeofday ? SYS_gettimeofday
                                              : SYS_clock_gettime;
    long result = 0;
    if (worker.mode == RECORDING && !flow.frame && !inheritance.overlap_clocks)
        task_leave_gap_to_home(context, true);
    if (clocks_read(number, arguments, &result) != GUESSED)
        task_refuse(context, STOP_CLOCK, (uint64_t)number);
    worker_return(context, (uintptr_t)result);
}
