#include "hush.h"

#include <time.h>

#include "home.h"
#include "team.h"

static const uint64_t child_set = UINT64_C(1) << (SIGCHLD - 1);
static bool is_on, may_block;

static struct os_signal_action current_action(void)
{
    struct os_signal_action action = {0};
    OS(rt_sigaction, SIGCHLD, NULL, &action, sizeof action.mask);
    return action;
}

/* Setting the default action discards a pending signal, so that is set aside meanwhile. */
static void set_flag(bool on)
{
    struct os_signal_action action = current_action();
    siginfo_t pending;
    bool is_pending = !action.handler && OS(rt_sigtimedwait, &child_set, &pending,
                                            &(struct timespec){0}, sizeof child_set) > 0;
    action.flags = on ? action.flags | SA_NOCLDSTOP : action.flags & ~(unsigned long)SA_NOCLDSTOP;
    bool is_set = OS(rt_sigaction, SIGCHLD, &action, NULL, sizeof action.mask) == 0;
    is_on = is_set ? on : is_on;
    if (is_pending)
        OS(rt_sigqueueinfo, OS(getpid, 0), SIGCHLD, &pending);
}

bool hush_start(void)
{
    struct os_signal_action action = current_action();
    bool is_heard = action.handler ? (uintptr_t)action.handler != (uintptr_t)SIG_IGN
                                   : may_block || home_signal_mask & child_set;
    if (!is_heard || action.flags & SA_NOCLDSTOP)
        return true;
    if (!team_has_siblings())
        set_flag(true);
    return is_on;
}

void hush_end(void)
{
    if (is_on)
        set_flag(false);
}

bool hush_is_on(void)
{
    return is_on;
}

bool hush_expect_blocking(void)
{
    struct os_signal_action action = current_action();
    bool is_news = !action.handler && !(action.flags & SA_NOCLDSTOP);
    may_block |= is_news;
    return is_news;
}
