/*
 * foresee.c - ends the workers before a system call that would expose them, or
 * change what they take for granted.
 *
 * Other changes to mappings need no notice, because validation goes by value.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/inotify.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "collect.h"
#include "cores.h"
#include "events.h"
#include "home.h"
#include "hooks.h"
#include "hush.h"
#include "inheritance.h"
#include "proc.h"
#include "rebind.h"
#include "room.h"
#include "survey.h"
#include "team.h"
#include "written.h"

/* From the mildest on. All but the first kill the workers. */
enum response {
    CARRY_ON,
    FORK_AGAIN,
    LET_GO,        /* waits until they are gone */
    UNHUSH,        /* gives SIGCHLD its own flags back */
    STOP_WATCHING, /* for written pages, from now on */
    VANISH,        /* unmaps what home shares with workers */
    NEVER_AGAIN,
};

/* Under a limit of fewer processes, the workers may have taken the last. */
enum { FEW_PROCESSES = 1024 };

/* The last team that has seen a shared mapping made, which mprotect could make writable. */
static uint64_t shared_in;

static enum response respond_to_change(uintptr_t address, size_t size)
{
    struct range range = {address, address + size};
    return schedule && survey_is_relied_on(range) ? FORK_AGAIN : CARRY_ON;
}

static enum response respond_to_removal(uintptr_t address, size_t size)
{
    struct range range = {address, address + size};
    return survey_holds_object(range) ? LET_GO : respond_to_change(address, size);
}

/* Linux does not join a mapping to one whose writes it is watching, and mremap needs them whole. */
static enum response respond_to_growth(uintptr_t address, size_t size)
{
    struct range around = {address - PAGE, address + size + PAGE};
    return address && written_is_watching(around) ? LET_GO : CARRY_ON;
}

static enum response respond_to_mapping(const uintptr_t *arguments)
{
    int flags = (int)arguments[3];
    enum response response = (enum response)max(
        flags & MAP_FIXED ? respond_to_removal(arguments[0], arguments[1]) : CARRY_ON,
        respond_to_growth(arguments[0], arguments[1]));
    /* Two addresses that a worker takes for private could become the same memory. */
    if (flags & MAP_SHARED && arguments[2] & PROT_WRITE)
        return (enum response)max(response, FORK_AGAIN);
    return response;
}

static enum response respond_to_mask(const uintptr_t *arguments)
{
    int how = (int)arguments[0];
    const uint64_t *set = (const uint64_t *)arguments[1];
    bool blocks = (how == SIG_BLOCK || how == SIG_SETMASK) && set && *set >> (SIGCHLD - 1) & 1;
    return schedule && blocks && hush_expect_blocking() ? LET_GO : CARRY_ON;
}

/* The C library may have mapped the stream's file, and will unmap it without a hook. */
static enum response respond_to_closing(const FILE *stream)
{
    uintptr_t buffer = schedule && stream ? (uintptr_t)stream->_IO_buf_base : 0;
    return buffer && survey_holds_object((struct range){buffer, buffer + 1}) ? LET_GO : CARRY_ON;
}

static bool has_few_processes(void)
{
    static unsigned long long quota;
    struct rlimit limit = {0};
    int saved = errno;
    quota = quota ? quota : processes_in_quota(CGROUP_MEMBERSHIP, CGROUP_MOUNT);
    errno = saved;
    OS(prlimit64, 0, RLIMIT_NPROC, NULL, &limit);
    return min(quota, limit.rlim_cur) < FEW_PROCESSES;
}

static enum response respond_to_child(uint64_t flags)
{
    /* It is a thread in all but name. */
    if (flags & CLONE_VM && !(flags & CLONE_VFORK))
        return NEVER_AGAIN;
    if (hush_is_on())
        return UNHUSH;
    /* A child may unmount what a worker has open. No scout gets past this anyway. */
    return flow.frame && schedule && !has_few_processes() ? CARRY_ON : LET_GO;
}

static enum response respond_to_call(long number, const uintptr_t *arguments)
{
    switch (number) {
    case SYS_mmap:
        return respond_to_mapping(arguments);
    case SYS_madvise:
        return (int)arguments[2] == MADV_WIPEONFORK ? STOP_WATCHING
                                                    : respond_to_change(arguments[0], arguments[1]);
    case SYS_munmap:
        return respond_to_removal(arguments[0], arguments[1]);
    case SYS_shmdt:
        return respond_to_removal(arguments[0], 1);
    case SYS_mprotect:
        if (arguments[2] & PROT_WRITE && respond_to_growth(arguments[0], arguments[1]))
            return LET_GO;
        return arguments[2] & PROT_WRITE && shared_in == team_generation
                   ? FORK_AGAIN
                   : respond_to_change(arguments[0], arguments[1]);
    case SYS_mremap:
        return arguments[3] & MREMAP_FIXED || !arguments[1]
                   ? LET_GO
                   : respond_to_removal(arguments[0], arguments[1]);
    case SYS_shmat:
        return FORK_AGAIN;
    case HOOKS_CLOSE_STREAM:
        return respond_to_closing((const FILE *)arguments[0]);
    case SYS_shmctl:   /* it counts those who have the segment */
    case SYS_umount2:  /* a worker may have a file open there */
    case HOOKS_THREAD: /* it counts as a process */
    /* No signal, not even that of a parent's death, reaches a worker of another user, or one
     * outside a Landlock domain. */
    case SYS_setuid:
    case SYS_setreuid:
    case SYS_setresuid:
#ifdef SYS_landlock_restrict_self
    case SYS_landlock_restrict_self:
#endif
        return LET_GO;
    case SYS_setrlimit:
        return VANISH;
    case SYS_rt_sigaction:
        return (int)arguments[0] == SIGCHLD ? UNHUSH : CARRY_ON;
    case SYS_rt_sigprocmask:
        return respond_to_mask(arguments);
    case HOOKS_SPAWN:
        return respond_to_child(0);
    case SYS_clone:
        return respond_to_child(arguments[0]);
    case SYS_clone3: /* programs ask with no argument whether the kernel has it */
        return respond_to_child(arguments[0] && arguments[1] ? *(const uint64_t *)arguments[0] : 0);
    case SYS_openat: /* the first fork looks for one that is open already */
        return team_generation && proc_is_memory((int)arguments[0], (const char *)arguments[1])
                   ? NEVER_AGAIN
                   : CARRY_ON;
    /* These would show that a worker has opened a file. */
    case SYS_fcntl:
        return ((int)arguments[1] == F_SETLEASE && (int)arguments[2] == F_WRLCK) ||
                       ((int)arguments[1] == F_NOTIFY && arguments[2] & DN_ACCESS)
                   ? NEVER_AGAIN
                   : CARRY_ON;
    case SYS_inotify_add_watch:
        return arguments[2] & (IN_OPEN | IN_ACCESS | IN_CLOSE_NOWRITE | IN_DELETE_SELF)
                   ? NEVER_AGAIN
                   : CARRY_ON;
    case SYS_prlimit64:
        return arguments[2] ? VANISH : CARRY_ON;
    case SYS_wait4:
        return arguments[2] & (__WALL | __WCLONE) ? LET_GO : CARRY_ON;
    case SYS_waitid:
        return arguments[3] & (__WALL | __WCLONE) ? LET_GO : CARRY_ON;
    case SYS_execve:
    case SYS_execveat:
    case SYS_exit:
    case SYS_exit_group:
        return LET_GO;
    case SYS_prctl:
        return (int)arguments[0] == PR_SET_SECCOMP ? NEVER_AGAIN : CARRY_ON;
    case SYS_fanotify_mark:
    case SYS_seccomp:
    case SYS_pkey_mprotect:
    case SYS_mlockall:
    case SYS_userfaultfd:
    case SYS_io_setup:
    case SYS_io_uring_setup:
        return NEVER_AGAIN;
    default:
        return CARRY_ON;
    }
}

static enum response respond(long number, const uintptr_t *arguments, struct range claimed)
{
    /* What a worker has mapped for the program lies in its plot. */
    if (number != SYS_munmap && room_is_needed(claimed))
        return NEVER_AGAIN;
    return (enum response)max(respond_to_call(number, arguments),
                              room_has_window_in(claimed) ? FORK_AGAIN : CARRY_ON);
}

bool home_must_foresee(long number, const uintptr_t *arguments)
{
    switch (number) {
    /* To judge these takes what home has mapped since the fork, or memory, or system calls. */
    case SYS_mprotect:
    case SYS_rt_sigprocmask:
    case SYS_fcntl:
    case SYS_shmat:
    case SYS_brk:
    case HOOKS_SBRK:
    case HOOKS_SPAWN:
    case SYS_clone:
    case SYS_clone3:
        return true;
    case SYS_openat:
        return proc_may_be_memory((const char *)arguments[1]);
    default:
        return respond(number, arguments, room_claimed_by(number, arguments)) != CARRY_ON;
    }
}

void home_foresee(long number, const uintptr_t *arguments)
{
    struct range claimed =
        inheritance.home ? room_claimed_by(number, arguments) : (struct range){0, 0};
    enum response response = respond(number, arguments, claimed);
    if (number == SYS_mmap && arguments[3] & MAP_SHARED)
        shared_in = team_generation;
    if (number == SYS_mprotect)
        rebind_doubts_protections = true;
    if (response == STOP_WATCHING)
        written_disable();
    if (response == NEVER_AGAIN)
        team_obstacle = "the program restricts or watches its own memory, files or system calls";
    if (response == NEVER_AGAIN && flow.instance)
        events_add_text(EVENT_OBSTACLE, 0, team_obstacle);
    if (response == CARRY_ON || !inheritance.home)
        return;
    uint64_t mask;
    OS(rt_sigprocmask, SIG_BLOCK, &home_held_signals, &mask, sizeof mask);
    /* The milder calls may come from the allocator or a handler, with the runtime in mid-step. */
    if (response >= VANISH)
        team_end(true);
    else if (team_kill(response != FORK_AGAIN) && schedule)
        collect_need = NEED_FORK;
    if (response == UNHUSH)
        hush_end();
    if (room_has_window_in(claimed)) {
        room_yield_windows(claimed);
        survey_again();
    }
    OS(rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof mask);
}
