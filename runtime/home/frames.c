#include "frames.h"

#include <setjmp.h>
#include <string.h>
#include <unwind.h>

#include "flow.h"
#include "guard.h"
#include "home.h"

enum {
    /* How far the outermost frame lies from where the C library says that the stack ends. */
    STACK_END_SLACK = 256,
    POSITION_BITS = 8,
};

extern void *__libc_stack_end;

static struct position {
    uintptr_t sp, pc, caller, frame;
    bool is_known, is_main;
} positions[1 << POSITION_BITS];

static struct position *position_of(uintptr_t sp, uintptr_t pc, uintptr_t caller)
{
    uint64_t hash = (sp + pc + caller) * UINT64_C(0x9e3779b97f4a7c15);
    struct position *at = &positions[hash >> (64 - POSITION_BITS)];
    if (at->sp != sp || at->pc != pc || at->caller != caller || at->frame != flow.frame)
        *at = (struct position){sp, pc, caller, .frame = flow.frame};
    return at;
}

static _Unwind_Reason_Code climb(struct _Unwind_Context *frame, void *argument)
{
    uintptr_t *highest = argument, address = _Unwind_GetCFA(frame);
    *highest = address >= *highest ? address : 0;
    return *highest ? _URC_NO_REASON : _URC_NORMAL_STOP;
}

static bool reach_stack_end(void)
{
    uintptr_t highest = 0;
    _Unwind_Backtrace(climb, &highest);
    return highest + STACK_END_SLACK >= (uintptr_t)__libc_stack_end;
}

bool frames_are_main_at_marker(uintptr_t sp)
{
    struct position *at = position_of(sp, (uintptr_t)flow.site, flow.caller);
    if (!at->is_known)
        at->is_main = reach_stack_end();
    at->is_known = true;
    return at->is_main;
}

static jmp_buf unwound;

static void unwind_and_return(struct context *context)
{
    (void)context;
    _longjmp(unwound, reach_stack_end() ? 1 : -1);
}

static bool reach_stack_end_from(const void *context)
{
    /* The unwinder runs below the copy, which is not on the program's stack. */
    static struct {
        char stack[64 * KIB];
        struct context context;
    } aside;
    memcpy(&aside.context, context, context_size(context));
    switch (_setjmp(unwound)) {
    case 0:
        context_run_below(&aside.context, unwind_and_return);
    case 1:
        return true;
    default:
        return false;
    }
}

bool frames_are_main_at_call(const struct context *context)
{
    /* At a system call this may be any word, which only costs more unwinding. */
    uintptr_t caller;
    context_get_return(context, &caller, home_read);
    struct position *at = position_of(context_sp(context), context->pc, caller);
    if (!at->is_known)
        at->is_main = guard_run(reach_stack_end_from, context);
    at->is_known = true;
    return at->is_main;
}
