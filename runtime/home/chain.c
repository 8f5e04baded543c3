/*
 * chain.c - home makes a worker's calls on the program's stack and with the
 * program's signal mask. So a handler runs, a call is interrupted or never
 * returns, just as it would without the runtime.
 */
#include "chain.h"

#include <string.h>
#include <sys/single_threaded.h>

#include "collect.h"
#include "frames.h"
#include "home.h"
#include "hooks.h"

enum {
    /* A format with more conversions than this is left to the program to call. */
    MAX_CONVERSIONS = 64,
    LARGEST_ARGUMENT = 16,
    /* A conversion that the program has registered may take a structure, or several arguments. */
    REGISTERED_ARGUMENTS = 1024,
};

/* A call that home is making, kept on the program's stack. */
struct call {
    struct context context;
    enum joint joint;
    enum hook hook;
    uintptr_t placement;
    uint64_t signal_mask, ticket;
};

/* Changes whenever the chain moves, so that a call can tell if markers ran inside it. */
static uint64_t ticket;

/* How many bytes of stack arguments the call may have. */
static size_t argument_bytes(const struct call *call)
{
    const struct hook_info *info = &hook_info[call->hook];
    const char *format =
        info->kind == FORMAT
            ? (const char *)context_argument(&call->context, (unsigned)info->detail)
            : NULL;
    size_t count = 0;
    for (; format && *format; format++)
        count += *format == '%' || *format == '*';
    return count * LARGEST_ARGUMENT;
}

static void make_system_call(struct call *call)
{
    long number;
    uintptr_t a[6];
    context_system_call(&call->context, &number, a);
    /* Any address will do for a mapping that asks for none, so ask for the one that was guessed. */
    if (number == SYS_mmap && !a[0])
        a[0] = call->placement;
    context_pass_system_call(&call->context, os_call(number, (long)a[0], (long)a[1], (long)a[2],
                                                     (long)a[3], (long)a[4], (long)a[5]));
}

static bool make_library_call(struct call *call)
{
    struct context *context = &call->context;
    size_t bytes = argument_bytes(call);
    if (bytes > (size_t)MAX_CONVERSIONS * LARGEST_ARGUMENT)
        return false;
    bytes =
        min(bytes ? bytes + REGISTERED_ARGUMENTS : 0, flow_stack.end - context_caller_sp(context));
    uintptr_t result = context_invoke(context, hook_next[call->hook], bytes);
    uintptr_t address;
    context_get_return(context, &address, home_read);
    context_return(context, address);
    context_set_result(context, result);
    return true;
}

static void rejoin(struct context *context)
{
    const struct call *call = (const struct call *)context;
    enum joint joint = call->joint;
    bool is_undisturbed = call->ticket == ticket && __libc_single_threaded;
    memcpy(&home_context, context, context_size(context));
    home_enter();
    const struct segment *segment = is_undisturbed ? collect_following(joint) : NULL;
    if (segment)
        chain_run(segment, &home_context);
    home_resume(&home_context);
}

static void make_call(struct context *context)
{
    struct call *call = (struct call *)context;
    OS(rt_sigprocmask, SIG_SETMASK, &call->signal_mask, NULL, sizeof call->signal_mask);
    if (call->joint == AT_SYSCALL)
        make_system_call(call);
    else if (!make_library_call(call))
        call->ticket = 0;
    OS(rt_sigprocmask, SIG_BLOCK, &home_held_signals, &home_signal_mask, sizeof home_signal_mask);
    context_run_aside(context, rejoin);
}

static _Noreturn void call_out(const struct segment *segment, const struct context *context)
{
    struct call *call = (struct call *)round_down(context_sp(context) - RED_ZONE - sizeof *call,
                                                  _Alignof(struct call));
    home_leave();
    memcpy(&call->context, context, context_size(context));
    call->joint = segment->end;
    call->hook = segment->hook;
    call->placement = segment->placement;
    call->signal_mask = home_signal_mask;
    call->ticket = ticket;
    context_run_below(&call->context, make_call);
}

void chain_interrupt(void)
{
    ticket++;
}

void chain_run(const struct segment *segment, struct context *context)
{
    if (!collect_try(segment, context))
        return;
    for (const struct segment *next; segment->end != AT_MARKER; segment = next) {
        next = collect_following(segment->end);
        /* The call could run into live frames below the stack pointer, or write to them. */
        if (next && segment->end != AT_CUT && frames_are_main_at_call(context))
            call_out(segment, context);
        if (!next || segment->end != AT_CUT || !collect_try(next, context))
            break;
    }
    home_resume(context);
}
