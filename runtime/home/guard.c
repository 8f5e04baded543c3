#include "guard.h"

#include <setjmp.h>

#include "home.h"

static const int faults[] = {SIGSEGV, SIGBUS};
static const uint64_t fault_set = UINT64_C(1) << (SIGSEGV - 1) | UINT64_C(1) << (SIGBUS - 1);
const uint64_t home_held_signals = ~(UINT64_C(1) << (SIGSEGV - 1) | UINT64_C(1) << (SIGBUS - 1));

static struct os_signal_action programs[COUNT_OF(faults)];
static siginfo_t sent[COUNT_OF(faults)]; /* by someone else, while the guard was up */
static bool is_up;
static jmp_buf *escape;

static void on_fault(int number, siginfo_t *info, void *frame)
{
    (void)frame;
    if (info->si_code <= 0)
        sent[number == SIGBUS] = *info;
    else if (escape)
        _longjmp(*escape, 1);
    else
        guard_lower(); /* the fault comes again, and is the program's */
}

static void guard_raise(void)
{
    const struct os_signal_action action = {on_fault, SA_SIGINFO | SA_NODEFER | OS_HAS_RESTORER,
                                            arch_signal_return, 0};
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        OS(rt_sigaction, faults[i], &action, &programs[i], sizeof action.mask);
    if (home_signal_mask & fault_set)
        OS(rt_sigprocmask, SIG_UNBLOCK, &fault_set, NULL, sizeof fault_set);
    is_up = true;
}

bool guard_run(bool (*function)(const void *), const void *argument)
{
    jmp_buf here;
    if (!is_up)
        guard_raise();
    if (_setjmp(here)) {
        escape = NULL;
        return false;
    }
    escape = &here;
    bool result = function(argument);
    escape = NULL;
    return result;
}

void guard_lower(void)
{
    if (!is_up)
        return;
    is_up = false;
    if (home_signal_mask & fault_set || sent[0].si_signo || sent[1].si_signo)
        OS(rt_sigprocmask, SIG_BLOCK, &fault_set, NULL, sizeof fault_set);
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        OS(rt_sigaction, faults[i], &programs[i], NULL, sizeof fault_set);
        if (sent[i].si_signo)
            OS(rt_sigqueueinfo, OS(getpid, 0), faults[i], &sent[i]);
        sent[i].si_signo = 0;
    }
}
