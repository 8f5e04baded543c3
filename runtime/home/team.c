/*
 * team.c - workers are children that send no signal when they end, so wait()
 * and SIGCHLD never show them.
 */
#include "team.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/single_threaded.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "chaos.h"
#include "events.h"
#include "guard.h"
#include "home.h"
#include "hush.h"
#include "inheritance.h"
#include "inputs.h"
#include "lore.h"
#include "memory.h"
#include "proc.h"
#include "room.h"
#include "settings.h"
#include "survey.h"
#include "tactics.h"
#include "written.h"

enum {
    LEAST_MEMORY = 4 << 20,
    NO_PROCESS = INT32_MAX, /* beyond any id that Linux gives */
    MAX_CHILDREN = 4 * MAX_WORKERS,
    START_POLL_NS = 2000000,
    START_POLLS = 500
};

/* The kernel wipes this page in every child, whatever call made it. */
_Alignas(PAGE) struct schedule *schedule_page[PAGE / sizeof(void *)];
extern struct schedule *schedule __attribute__((alias("schedule_page")));

struct inheritance inheritance;
uint64_t team_generation, team_start_ns;
const char *team_obstacle;

/* The first `worker_count` are the workers; the rest have been killed but not yet reaped. */
static int children[MAX_CHILDREN];
static size_t worker_count, child_count;
static const char *tasks;
static uintptr_t wary_sites[MAX_WARY_SITES];

static size_t schedule_size(void)
{
    return round_up(sizeof *schedule + home_settings.workers * sizeof(struct lane), PAGE);
}

static size_t tasks_size(void)
{
    return (size_t)home_settings.workers * TASK_LIMIT;
}

static void reap(bool wait)
{
    size_t kept = worker_count;
    for (size_t i = worker_count; i < child_count; i++) {
        long result;
        do
            result = OS(wait4, children[i], NULL, __WCLONE | (wait ? 0 : WNOHANG), NULL);
        while (result == -EINTR);
        if (result == 0)
            children[kept++] = children[i];
    }
    child_count = kept;
}

void team_end(bool wait)
{
    /* A child of the program has its parent's list, and one made by vfork has its memory too. */
    if (OS(getpid, 0) != inheritance.home)
        return;
    struct schedule *ended = __atomic_exchange_n(&schedule, NULL, __ATOMIC_SEQ_CST);
    if (ended) {
        team_generation++;
        ended->limit = 0;
        /* After a change of user it may not be ours to kill, and must not be waited for. */
        for (size_t i = worker_count; i--;)
            if (OS(kill, children[i], SIGKILL) < 0)
                children[i] = children[--child_count];
        worker_count = 0;
        memcpy(wary_sites, ended->wary_sites, sizeof wary_sites);
    }
    if (ended && __libc_single_threaded) {
        OS(munmap, ended, schedule_size());
        OS(munmap, tasks, tasks_size());
    }
    if (ended || __libc_single_threaded)
        reap(wait);
}

bool team_kill(bool wait)
{
    if (OS(getpid, 0) != inheritance.home)
        return false;
    for (size_t i = 0; i < child_count; i++) {
        if (OS(kill, children[i], SIGKILL) < 0 || !wait)
            continue;
        while (OS(wait4, children[i], NULL, __WCLONE, NULL) == -EINTR)
            continue;
        children[i] = NO_PROCESS;
    }
    return true;
}

void team_forbid(const char *why)
{
    team_obstacle = why;
    events_add_text(EVENT_OBSTACLE, 0, why);
    team_end(true);
}

static bool is_limited(int resource, rlim_t needed)
{
    struct rlimit limit;
    return OS(prlimit64, 0, resource, NULL, &limit) < 0 || limit.rlim_cur < needed;
}

static ino_t inode_of(const char *path)
{
    struct stat status;
    return OS(newfstatat, AT_FDCWD, path, &status, 0) < 0 ? 0 : status.st_ino;
}

static const char *find_obstacle(const struct outset *outset)
{
    struct stat threads;
    if (is_limited(RLIMIT_AS, RLIM_INFINITY) || is_limited(RLIMIT_DATA, RLIM_INFINITY) ||
        is_limited(RLIMIT_FSIZE, tasks_size()))
        return "the process has a limit on memory or file size";
    if (OS(newfstatat, AT_FDCWD, "/proc/self/task", &threads, 0) < 0)
        return "/proc is not mounted";
    if (threads.st_nlink > 3)
        return "the program has threads";
    size_t memory = memory_for_each(home_settings.workers);
    inheritance.task_limit = min(memory / 8, TASK_LIMIT);
    inheritance.memory_limit = memory - 2 * inheritance.task_limit;
    if (memory < LEAST_MEMORY)
        return "too little memory is left for workers";
    flow_measure_stack();
    if (!range_holds(flow_stack, context_sp(&outset->context) - PAGE))
        return "the stack is at its limit";
    if (!team_generation && proc_is_open())
        return "the program has a file in /proc open for writing";
    if (memory_is_strictly_counted())
        return "the kernel does not overcommit memory";
    for (unsigned lane = 0; lane < home_settings.workers; lane++)
        if (!room_is_free(lane))
            return "the program's mappings leave no room for workers";
    if (inode_of("/proc/self/ns/pid") != inode_of("/proc/self/ns/pid_for_children"))
        return "the program's next child is to start a pid namespace";
    if (getauxval(AT_PAGESZ) != PAGE)
        return "the library was built for another page size";
    if (OS(madvise, schedule_page, PAGE, MADV_WIPEONFORK) < 0)
        return "the kernel is too old";
    return arch_start();
}

/* Returns the file through which tasks come, or a negative number. */
static int map_shared_memory(void)
{
    int file = (int)OS(memfd_create, "bop", MFD_CLOEXEC);
    if (file < 0)
        return file;
    long mapped = OS(ftruncate, file, tasks_size()) < 0
                      ? -1
                      : OS(mmap, NULL, tasks_size(), PROT_READ, MAP_SHARED, file, 0);
    long shared = mapped < 0 ? -1
                             : OS(mmap, NULL, schedule_size(), PROT_READ | PROT_WRITE,
                                  MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (shared < 0) {
        if (mapped >= 0)
            OS(munmap, mapped, tasks_size());
        OS(close, file);
        return -1;
    }
    tasks = (const char *)mapped;
    schedule = inheritance.schedule = (struct schedule *)shared;
    return file;
}

static void fork_workers(void)
{
    cpu_set_t others = inheritance.cores;
    int cpu = sched_getcpu();
    schedule->home_cpu = cpu;
    if (cpu >= 0 && cpu < CPU_SETSIZE)
        CPU_CLR(cpu, &others);
    while (worker_count < home_settings.workers) {
        inheritance.lane = (unsigned)worker_count;
        long pid = OS(clone, CLONE_UNTRACED, 0, 0, 0, 0);
        if (pid == 0)
            worker_start();
        if (pid < 0)
            break;
        /*
         * In a group of its own, it does not stop with the program. If it is stopped before it
         * has asked to die with home, Linux continues it once that group is orphaned.
         */
        OS(setpgid, pid, pid);
        /* Linux may queue a new child behind its parent while another core is idle. */
        OS(sched_setaffinity, pid, sizeof others, &others);
        children[child_count++] = children[worker_count];
        children[worker_count++] = (int)pid;
    }
    schedule->lane_count = (unsigned)worker_count;
}

bool team_is_misplaced(void)
{
    cpu_set_t cores = inheritance.cores;
    OS(sched_getaffinity, 0, sizeof cores, &cores);
    return !CPU_EQUAL(&cores, &inheritance.cores) || arch_has_changed();
}

/* Workers send no signal when they end, so this does not count them. */
bool team_has_siblings(void)
{
    siginfo_t change;
    return OS(waitid, P_ALL, 0, &change, WEXITED | WNOHANG | WNOWAIT) != -ECHILD;
}

bool team_has_lost(unsigned lane)
{
    siginfo_t change = {0};
    OS(waitid, P_PID, children[lane], &change, WEXITED | WSTOPPED | WNOHANG | WNOWAIT | __WCLONE);
    return change.si_pid;
}

/* A worker that holds a pipe or a lock would be noticed, so home waits until none does. */
static bool await_workers(void)
{
    /* A worker that woke home would tend to draw it to its own core. */
    const uint64_t spin_ns = worker_count < home_settings.cores ? START_POLL_NS : 0;
    uint64_t began = home_clock();
    for (size_t i = 0; i < worker_count; i++) {
        _Atomic uint32_t *state = &schedule->lanes[i].state;
        while (*state == WORKER_STARTING && home_clock() - began < spin_ns)
            arch_relax();
        for (int polls = 0; *state == WORKER_STARTING; polls++) {
            os_wait(state, WORKER_STARTING, START_POLL_NS);
            if (team_has_lost((unsigned)i) || polls == START_POLLS)
                return false;
        }
    }
    return worker_count;
}

/* Otherwise home must wait for the old workers to be gone before it can watch pages again. */
static int borrow_watch_file(void)
{
    long worker = schedule && inheritance.watch_file >= 0 ? OS(pidfd_open, children[0], 0) : -1;
    if (worker < 0)
        return -1;
    int file = (int)OS(pidfd_getfd, worker, inheritance.watch_file, 0);
    OS(close, worker);
    return file;
}

static void prepare_and_fork(const struct outset *outset, int programs_errno)
{
    uintptr_t shared = (uintptr_t)schedule;
    if (!survey_mappings((struct range){shared, shared + schedule_size()}))
        return;
    if (inheritance.watch_file < 0 && written_is_worth_watching())
        reap(true);
    inheritance.watch_file = written_watch(inheritance.watch_file);
    inheritance.outset = *outset;
    inheritance.overlap_clocks = home_settings.overlap_clocks;
    OS(sched_getaffinity, 0, sizeof inheritance.cores, &inheritance.cores);
    schedule->position = flow.instance;
    memcpy(schedule->wary_sites, wary_sites, sizeof wary_sites);
    gap_publish();
    lore_publish();
    tactics_publish();
    inputs_start();
    home_publish_plan();
    memory_note_fork();
    errno = programs_errno;
    fork_workers();
}

static void start(const struct outset *outset, bool is_at_marker)
{
    int programs_errno = errno;
    const char *obstacle = find_obstacle(outset);
    /* Elsewhere the program may be halfway through taking the loader's lock. */
    if (!obstacle && is_at_marker && !survey_modules())
        obstacle = team_obstacle = "the program calls its allocator's own functions";
    if (!obstacle && !hush_start())
        obstacle = "the program has children of its own, and listens for them to stop";
    if (obstacle) {
        events_add_text(EVENT_OBSTACLE, 0, obstacle);
        return;
    }
    span_recall_all();
    if (!team_generation && !inheritance.passes[HOOK_malloc])
        lore_guess();
    team_generation++;
    inheritance.task_file = map_shared_memory();
    if (inheritance.task_file < 0)
        return;
    prepare_and_fork(outset, programs_errno);
    OS(close, inheritance.task_file);
    if (!await_workers())
        team_end(true);
}

bool team_start(const struct outset *outset, bool is_at_marker)
{
    inheritance.forked_ns = home_clock();
    guard_lower();
    inheritance.watch_file = borrow_watch_file();
    team_end(child_count + home_settings.workers > MAX_CHILDREN);
    if (OS(getpid, 0) != inheritance.home)
        worker_count = child_count = 0;
    inheritance.home = (int)OS(getpid, 0);
    start(outset, is_at_marker);
    if (inheritance.watch_file >= 0)
        OS(close, inheritance.watch_file);
    team_start_ns = home_clock() - inheritance.forked_ns;
    if (!schedule)
        return false;
    size_t watched = 0;
    for (size_t i = 0; i < inheritance.watched_count; i++)
        watched += inheritance.watched[i].end - inheritance.watched[i].start;
    EVENT(EVENT_FORK, team_start_ns, watched,
          inheritance.watch_file >= 0 || !written_is_worth_watching());
    return true;
}

const struct task *team_task(unsigned lane, const struct claim *claim)
{
    /* The rest of the claim is ordered only after this. */
    if (!claim->done)
        return NULL;
    uint32_t offset = claim->offset, size = claim->size;
    if (size < sizeof(struct task) || offset % 8 || (size_t)offset + size > TASK_LIMIT)
        return NULL;
    const struct task *task = (const struct task *)(tasks + (size_t)lane * TASK_LIMIT + offset);
    return task->serial == schedule->lanes[lane].retired && task->size == size ? task : NULL;
}

void team_kick(unsigned lane)
{
    OS(kill, children[lane], SIGNAL_KICK);
}

void team_meddle(void)
{
    static const int signals[] = {SIGKILL, SIGSTOP, SIGSTOP, SIGCONT, SIGCONT, SIGCONT};
    if (chaos_one_in(16))
        OS(kill, children[chaos_number() % worker_count],
           signals[chaos_number() % COUNT_OF(signals)]);
}

void team_notify(void)
{
    schedule->news++;
    if (schedule->sleepers) {
        schedule->home_cpu = sched_getcpu();
        os_wake(&schedule->news);
    }
}
