/*
 * confine.c - keeps a worker from affecting anything outside itself.
 *
 * Every system call that the program's code makes traps. The runtime's own are
 * limited to those that change only this process, and to reading files.
 */
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/time.h>

#include "chaos.h"
#include "worker.h"

enum { SIGNAL_STACK_SIZE = 128 << 10 };

bool confine_signals(void)
{
    static const int handled[] = {SIGSEGV, SIGBUS,      SIGILL,  SIGFPE, SIGTRAP,
                                  SIGSYS,  SIGNAL_KICK, SIGPROF, SIGALRM};
    const struct os_signal_action action = {worker_on_signal,
                                            SA_SIGINFO | SA_ONSTACK | OS_HAS_RESTORER,
                                            arch_signal_return, ~UINT64_C(0)};
    stack_t stack = {.ss_sp = private_reserve(SIGNAL_STACK_SIZE), .ss_size = SIGNAL_STACK_SIZE};
    uint64_t blocked = ~UINT64_C(0);
    if (OS(sigaltstack, &stack, NULL) < 0)
        return false;
    for (size_t i = 0; i < COUNT_OF(handled); i++) {
        if (OS(rt_sigaction, handled[i], &action, NULL, sizeof blocked) < 0)
            return false;
        blocked &= ~(UINT64_C(1) << (handled[i] - 1));
    }
    struct itimerval ticks = {{0, TICK_NS / MICROSECOND}, {0, TICK_NS / MICROSECOND}};
    if (chaos_state) {
        struct timeval period = {0, (suseconds_t)(30 + chaos_number() % 300)};
        OS(setitimer, ITIMER_REAL, (&(struct itimerval){period, period}), NULL);
    }
    return OS(rt_sigprocmask, SIG_SETMASK, &blocked, NULL, sizeof blocked) == 0 &&
           OS(setitimer, ITIMER_PROF, &ticks, NULL) == 0;
}

#define LOAD(field, word)                                                                          \
    BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, field) + 4 * (word))
#define TRAP BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRAP)
#define ALLOW BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)
#define REQUIRE(value) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, (uint32_t)(value), 1, 0), TRAP
#define PERMIT(name) BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_##name, 0, 1), ALLOW

bool confine_calls(void)
{
    uintptr_t own = (uintptr_t)arch_syscall_return;
    struct sock_filter rules[] = {
        LOAD(arch, 0),
        REQUIRE(ARCH_AUDIT),
        LOAD(instruction_pointer, 0),
        REQUIRE(own),
        LOAD(instruction_pointer, 1),
        REQUIRE(own >> 32),
        LOAD(nr, 0),
        PERMIT(rt_sigreturn),
        PERMIT(clock_gettime),
        PERMIT(mprotect),
        PERMIT(futex),
        ARCH_OWN_CALLS(PERMIT),
        PERMIT(mmap),
        PERMIT(madvise),
        PERMIT(pread64),
        PERMIT(pwrite64), /* the task file is the only one that is open for writing */
        PERMIT(close),
        PERMIT(lseek),
        PERMIT(getdents64),
        PERMIT(newfstatat),
        PERMIT(fstatfs),
        PERMIT(statx),
        PERMIT(faccessat),
        PERMIT(getcpu),
        PERMIT(sched_setaffinity),
        PERMIT(restart_syscall),
        PERMIT(exit_group),
        REQUIRE(SYS_openat),
        LOAD(args[2], 0),
        BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, O_ACCMODE | O_CREAT | O_TRUNC, 0, 1),
        TRAP,
        ALLOW,
    };
    struct sock_fprog program = {COUNT_OF(rules), rules};
    /* Without this flag, kernels before 5.16 slow the process down against Spectre. */
    return OS(prctl, PR_SET_NO_NEW_PRIVS, 1) == 0 &&
           OS(seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_SPEC_ALLOW, &program) == 0;
}
