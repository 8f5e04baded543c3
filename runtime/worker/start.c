/*
 * start.c - turns a new fork of home into a worker.
 *
 * Home waits until the worker has closed the program's descriptors, so that
 * comes first.
 */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <time.h>

#include "chaos.h"
#include "files.h"
#include "heap/fresh.h"
#include "rebind.h"
#include "track/pages.h"
#include "track/report.h"
#include "track/stack.h"
#include "worker.h"

/* From glibc 2.35 on. */
extern const ptrdiff_t __rseq_offset __attribute__((weak));
extern const unsigned __rseq_size __attribute__((weak));

enum { RSEQ_SIZE = 32, RSEQ_UNREGISTER = 1, CAUTIOUS_TASKS = 8 };

struct worker worker = {.cautious_until = CAUTIOUS_TASKS};

static _Noreturn void announce(enum worker_state state)
{
    worker.lane->position = flow.instance;
    worker.lane->state = state;
    os_wake(&worker.lane->state);
    claim_ask_home();
    /* It stays, since it keeps alive the kernel's record of what home has written. */
    for (;;)
        os_wait(&worker.lane->state, state, 1000 * SECOND);
}

void worker_give_up(void)
{
    report_drop();
    claim_finish();
    files_let_go();
    announce(WORKER_STUCK);
}

/* The kernel writes to this area unasked, and kills a process in which it is protected. */
static bool leave_rseq(struct range *area)
{
    if (!&__rseq_size || !__rseq_size)
        return true;
    area->start = arch_thread_pointer() + (uintptr_t)__rseq_offset;
    area->end = area->start + max(RSEQ_SIZE, __rseq_size);
    /* To unregister it takes away the processor's number, which programs may read there. */
    unsigned char numbers[2 * sizeof(uint32_t)];
    memcpy(numbers, (const void *)area->start, sizeof numbers);
    long error =
        OS(rseq, area->start, area->end - area->start, RSEQ_UNREGISTER, ARCH_RSEQ_SIGNATURE);
    memcpy((void *)area->start, numbers, sizeof numbers);
    return !error;
}

/* Nothing that the decoder does may touch the program's memory or code. */
static void isolate_decoder(void)
{
    rebind_import(code_decoder(), "memcpy", (uintptr_t)memcpy);
    rebind_import(code_decoder(), "memset", (uintptr_t)memset);
}

static void take_hooks(void)
{
    for (enum hook hook = 0; hook < HOOK_COUNT; hook++)
        hook_slots[hook] = inheritance.passes[hook]            ? hook_next[hook]
                           : hook_info[hook].kind <= ALLOCATOR ? (uintptr_t)arch_quick_gate
                                                               : (uintptr_t)arch_hook_gate;
}

/* None of this is needed for safety, so failures are ignored. */
static void be_unobtrusive(void)
{
    /* Only a limit of one byte also keeps a core from being piped to a program. */
    OS(prlimit64, 0, RLIMIT_CORE, (&(struct rlimit){1, 1}), NULL);
    OS(prctl, PR_SET_NAME, "bop-worker");
    long fd = OS(openat, AT_FDCWD, "/proc/self/oom_score_adj", O_WRONLY);
    if (fd >= 0) {
        OS(write, fd, "1000", 4);
        OS(close, fd);
    }
}

void worker_start(void)
{
    schedule = inheritance.schedule;
    worker.lane = &schedule->lanes[inheritance.lane];
    events_lane = (uint16_t)(inheritance.lane + 1);
    if (OS(prctl, PR_SET_PDEATHSIG, SIGKILL) < 0 || OS(getppid, 0) != inheritance.home ||
        !files_start())
        OS(exit_group, 1);
    OS(chdir, "/");                    /* or it would keep a mount busy that the program has left */
    OS(openat, AT_FDCWD, "/", O_PATH); /* takes descriptor 0, which stands for no file */
    worker.lane->state = WORKER_RUNNING;
    os_wake(&worker.lane->state);

    struct range rseq = {0, 0};
    if (chaos_state)
        chaos_stir(inheritance.lane);
    be_unobtrusive();
    isolate_decoder();
    if (!private_start() || !leave_rseq(&rseq) || !pages_start() || !stack_start())
        announce(WORKER_BROKEN);
    report_start(rseq, inheritance.task_limit);
    fresh_start(inheritance.lane);
    take_hooks();
    for (size_t i = 0; i < COUNT_OF(inheritance.outset.frame); i++)
        memcpy((void *)inheritance.outset.frame[i].address, inheritance.outset.frame[i].bytes,
               PAGE);
    flow_peek = pages_peek;
    if (!confine_signals() || !arch_forbid_clock() || !map_protect_all() || !confine_calls())
        announce(WORKER_BROKEN);

    struct context *context = &inheritance.outset.context;
    lease_learn(&schedule->lore);
    /* Markers look at it untracked, which is slow on a closed page. */
    page_share(round_down(flow.frame, PAGE));
    context_install(context);
    checkpoint_take(context);
    task_arrive(context);
    context_enter_worker(context);
}
