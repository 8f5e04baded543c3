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
    POSITION_BITS = 13,
};

extern void *__libc_stack_end;

/* A hash of each position that has been unwound, with the answer in its lowest bit. */
static uint64_t known[1 << POSITION_BITS];

static uint64_t stir(uint64_t hash, uintptr_t word)
{
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 32;
}

/* Calls `is_main` only for a new position. */
static bool recall(uintptr_t sp, uintptr_t pc, uintptr_t caller, bool (*is_main)(const void *),
                   const void *argument)
{
    uint64_t hash = stir(stir(stir(stir(0, sp), pc), caller), flow.frame) | 1;
    /* Neighbouring depths share a page of the table. */
    uint64_t *entry = &known[(sp / 16 + (pc + caller) % 251) % COUNT_OF(known)];
    if ((*entry | 1) != hash)
        *entry = hash - !is_main(argument);
    return *entry & 1;
}

static _Unwind_Reason_Code climb(struct _Unwind_Context *frame, void *argument)
{
    uintptr_t *highest = argument, address = _Unwind_GetCFA(frame);
    *highest = address >= *highest ? address : 0;
    return *highest ? _URC_NO_REASON : _URC_NORMAL_STOP;
}

static bool reach_stack_end(const void *unused)
{
    (void)unused;
    uintptr_t highest = 0;
    _Unwind_Backtrace(climb, &highest);
    return highest + STACK_END_SLACK >= (uintptr_t)__libc_stack_end;
}

bool frames_are_main_at_marker(uintptr_t sp)
{
    return recall(sp, (uintptr_t)flow.site, flow.caller, reach_stack_end, NULL);
}

static jmp_buf unwound;

static void unwind_and_return(struct context *context)
{
    _longjmp(unwound, reach_stack_end(context) ? 1 : -1);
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

static bool unwind_guarded(const void *context)
{
    return guard_run(reach_stack_end_from, context);
}

bool frames_are_main_at_call(const struct context *context)
{
    /* At a system call this may be any word, which only costs more unwinding. */
    uintptr_t caller;
    context_get_return(context, &caller, home_read);
    return recall(context_sp(context), context->pc, caller, unwind_guarded, context);
}
