#include "heap/malloc.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/single_threaded.h>

#include "company.h"
#include "events.h"
#include "hooks.h"
#include "origins.h"
#include "rebind.h"
#include "schedule.h"

static bool is_scouted(void)
{
    return !flow.frame && schedule && __libc_single_threaded;
}

/* Each begins with a pointer to the next. */
static void *_Atomic overdue;

void home_free_later(void *block)
{
    /* Every way into the C library's allocator is a hook, which no segment ends inside. */
    if (span_owns((uintptr_t)block) || company_is_libc(HOOK_free)) {
        home_free(block);
        return;
    }
    *(void **)block = overdue;
    overdue = block;
}

void home_free_overdue(void)
{
    for (void *block = overdue ? atomic_exchange(&overdue, NULL) : NULL, *next; block;
         block = next) {
        next = *(void **)block;
        NEXT(free)(block);
    }
}

static void *home_malloc(size_t size)
{
    home_free_overdue();
    void *block = is_scouted() ? gap_take(size) : NULL;
    return block ? block : NEXT(malloc)(size);
}

static void *home_calloc(size_t count, size_t each)
{
    size_t size;
    void *block =
        is_scouted() && !__builtin_mul_overflow(count, each, &size) ? gap_take(size) : NULL;
    return block ? block : NEXT(calloc)(count, each);
}

void home_free(void *block)
{
    if (span_owns((uintptr_t)block))
        span_free((uintptr_t)block);
    else
        NEXT(free)(block);
}

static size_t home_usable_size(void *block)
{
    return span_owns((uintptr_t)block) ? span_block_size((uintptr_t)block)
                                       : NEXT(malloc_usable_size)(block);
}

static void *home_realloc(void *block, size_t size)
{
    if (!block)
        return home_malloc(size);
    bool is_ours = span_owns((uintptr_t)block);
    if (!is_ours && (!size || size > GAP_LARGEST || !is_scouted()))
        return NEXT(realloc)(block, size);
    /* Allocators differ in what they return for no bytes. */
    if (!size) {
        home_free(block);
        return NEXT(realloc)(NEXT(malloc)(1), 0);
    }
    size_t old = home_usable_size(block);
    if (size <= old && size >= old / 4)
        return block;
    void *moved = home_malloc(size);
    if (moved) {
        memcpy(moved, block, min(old, size));
        home_free(block);
    }
    return moved;
}

/* An allocator such as jemalloc has C++ operators of its own. The C++ library's call malloc. */
static bool take_over_operators(uintptr_t allocator)
{
    static const char *const kinds[] = {"_Znwm", "_Znam", "_ZdlPv", "_ZdaPv", "_ZdlPvm", "_ZdaPvm"};
    static const char *const forms[] = {"", "RKSt9nothrow_t", "St11align_val_t",
                                        "St11align_val_tRKSt9nothrow_t"};
    static struct rebinding operators[COUNT_OF(kinds) * COUNT_OF(forms)];
    static size_t count;
    /* Not if the program has replaced them, since the library's would then call the program's. */
    uintptr_t library = rebind_find(0, "_ZSt15get_new_handlerv"), first = rebind_find(0, kinds[0]);
    uintptr_t own = rebind_find(allocator, kinds[0]);
    bool is_due = !count && library && own;
    if (is_due && first != own && first != rebind_find(library, kinds[0]))
        return false;
    for (size_t i = 0; is_due && i < COUNT_OF(operators); i++) {
        char name[64];
        stpcpy(stpcpy(name, kinds[i / COUNT_OF(forms)]), forms[i % COUNT_OF(forms)]);
        operators[count] =
            (struct rebinding){rebind_find(allocator, name), rebind_find(library, name)};
        /* One that is another name for free leads to that hook already. */
        count += rebind_share_module(operators[count].original, allocator) &&
                 operators[count].replacement;
    }
    return !count || rebind_everywhere(operators, count);
}

/* These take blocks too, and know nothing of ours. */
static bool uses_own_interface(uintptr_t allocator)
{
    /* A name that the allocator defines, and how those of its kind begin. */
    static const char *const names[][2] = {{"dallocx", "dallocx"},
                                           {"sdallocx", "sdallocx"},
                                           {"rallocx", "rallocx"},
                                           {"xallocx", "xallocx"},
                                           {"sallocx", "sallocx"},
                                           {"free_sized", "free_sized"},
                                           {"free_aligned_sized", "free_aligned_sized"},
                                           {"reallocf", "reallocf"},
                                           {"tc_free", "tc_"},
                                           {"mi_free", "mi_"}};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (rebind_find(allocator, names[i][0]) && rebind_is_imported(names[i][1]))
            return true;
    return false;
}

/* Until the take-over, the hooks would only add a jump to each call. */
static __attribute__((constructor)) void step_aside(void)
{
    static const enum hook busiest[] = {HOOK_malloc, HOOK_free};
    if (secure_getenv(EVENTS_VARIABLE))
        return;
    hooks_resolve();
    for (size_t i = 0; i < COUNT_OF(busiest); i++) {
        enum hook hook = busiest[i];
        if (!rebind_is_defined_earlier(hook_info[hook].name) && hook_slots[hook] == hook_next[hook])
            rebind_program_call(hook_info[hook].name, hook_next[hook]);
    }
}

bool malloc_take_over(void)
{
    hook_slots[HOOK_malloc] = (uintptr_t)home_malloc;
    hook_slots[HOOK_calloc] = (uintptr_t)home_calloc;
    hook_slots[HOOK_realloc] = (uintptr_t)home_realloc;
    hook_slots[HOOK_free] = (uintptr_t)home_free;
    hook_slots[HOOK_malloc_usable_size] = (uintptr_t)home_usable_size;
    /* The program, and any library loaded with RTLD_DEEPBIND, calls the allocator directly. */
    struct rebinding family[HOOK_COUNT];
    size_t count = 0;
    for (enum hook hook = 0; hook < HOOK_COUNT; hook++)
        if (hook_info[hook].kind == ALLOCATOR && hook_next[hook])
            family[count++] = (struct rebinding){hook_next[hook], arch_hook_address(hook)};
    /* The C library's reallocarray calls realloc, but an allocator's own need not. */
    struct rebinding array = {rebind_find(hook_next[HOOK_malloc], "reallocarray"),
                              company_libc_function("reallocarray")};
    if (array.original && array.original != array.replacement)
        family[count++] = array;
    bool is_complete =
        rebind_everywhere(family, count) && take_over_operators(hook_next[HOOK_malloc]);
    origins_follow_allocator();
    return is_complete && !uses_own_interface(hook_next[HOOK_malloc]);
}
