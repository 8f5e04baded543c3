#include "malloc.h"

#include <dlfcn.h>
#include <malloc.h>
#include <string.h>
#include <sys/single_threaded.h>

#include "events.h"
#include "hooks.h"
#include "rebind.h"
#include "schedule.h"

static bool is_scouted(void)
{
    return !flow.frame && schedule && __libc_single_threaded;
}

static void *home_malloc(size_t size)
{
    void *block = is_scouted() ? gap_take(size) : NULL;
    return block ? block : NEXT(malloc)(size);
}

static void *home_new(size_t size)
{
    void *block = is_scouted() ? gap_take(size) : NULL;
    return block ? block : ((void *(*)(size_t))hook_next[HOOK_bop_new])(size);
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
    size_t old = home_usable_size(block);
    if (size && size <= old && size >= old / 4)
        return block;
    void *moved = size ? home_malloc(size) : NULL;
    if (moved)
        memcpy(moved, block, min(old, size));
    if (moved || !size)
        home_free(block);
    return moved;
}

/* An allocator such as jemalloc has C++ operators of its own, which never call malloc. */
static void take_over_operators(void)
{
    static const char *const deletes[] = {
        "_ZdlPv", "_ZdaPv", "_ZdlPvm", "_ZdaPvm", "_ZdlPvRKSt9nothrow_t", "_ZdaPvRKSt9nothrow_t"};
    static uintptr_t originals[COUNT_OF(deletes)], array_new;
    uintptr_t allocator = hook_next[HOOK_malloc], *plain_new = &hook_next[HOOK_bop_new];
    if (!*plain_new) {
        /* They count only if the program has not replaced them. */
        uintptr_t found = rebind_find(allocator, "_Znwm");
        if (!found || found != (uintptr_t)dlsym(RTLD_DEFAULT, "_Znwm"))
            return;
        *plain_new = found;
        array_new = rebind_find(allocator, "_Znam");
        for (size_t i = 0; i < COUNT_OF(deletes); i++)
            originals[i] = rebind_find(allocator, deletes[i]);
    }
    hook_slots[HOOK_bop_new] = (uintptr_t)home_new;
    for (size_t i = 0; i < COUNT_OF(deletes); i++)
        rebind_everywhere(originals[i], arch_hook_address(HOOK_free));
    rebind_everywhere(*plain_new, arch_hook_address(HOOK_bop_new));
    rebind_everywhere(array_new, arch_hook_address(HOOK_bop_new));
}

void malloc_take_over(void)
{
    hook_slots[HOOK_malloc] = (uintptr_t)home_malloc;
    hook_slots[HOOK_calloc] = (uintptr_t)home_calloc;
    hook_slots[HOOK_realloc] = (uintptr_t)home_realloc;
    hook_slots[HOOK_free] = (uintptr_t)home_free;
    hook_slots[HOOK_malloc_usable_size] = (uintptr_t)home_usable_size;
    /* A library loaded with RTLD_DEEPBIND would otherwise give our blocks to the C library. */
    static const enum hook takers[] = {HOOK_free, HOOK_realloc, HOOK_malloc_usable_size};
    for (size_t i = 0; i < COUNT_OF(takers); i++)
        rebind_everywhere(hook_next[takers[i]], arch_hook_address(takers[i]));
    take_over_operators();
    events_follow_allocator();
}
