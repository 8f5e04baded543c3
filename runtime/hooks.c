#include "hooks.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "arch/arch.h"
#include "company.h"
#include "home/capacity.h"
#include "home/home.h"
#include "rebind.h"

const struct hook_info hook_info[HOOK_COUNT] = {
#define HOOK(name, kind, detail) {#name, kind, detail},
#include "hooks.def"
#undef HOOK
};

/* Other libraries' constructors can call a hook before any code of ours has run. */
uintptr_t hook_slots[HOOK_COUNT] = {
#define HOOK(name, kind, detail) (uintptr_t) arch_dispatch_gate,
#include "hooks.def"
#undef HOOK
};

uintptr_t hook_next[HOOK_COUNT];

static bool is_foreseen(enum hook hook)
{
    return hook_info[hook].kind == WATCHED || hook_info[hook].kind == CLOSE;
}

static void resolve(enum hook hook)
{
    if (hook_next[hook])
        return;
    if (hook_info[hook].kind == MARKER) {
        hook_next[hook] = hook == HOOK_bop_begin ? (uintptr_t)arch_begin_gate : (uintptr_t)home_end;
    } else {
        int saved = errno;
        const char *name = hook_info[hook].name;
        /* Before glibc 2.36, dlsym gives the oldest of a function's versions. */
        if (hook == HOOK_posix_spawn || hook == HOOK_posix_spawnp)
            hook_next[hook] = (uintptr_t)dlvsym(RTLD_NEXT, name, ARCH_SPAWN_VERSION);
        else
            hook_next[hook] = (uintptr_t)dlsym(RTLD_NEXT, name);
        if (hook_info[hook].kind == ALLOCATOR)
            hook_next[hook] = company_allocator_function(name, hook_next[hook]);
        errno = saved;
    }
    if (!is_foreseen(hook))
        hook_slots[hook] = hook_next[hook];
}

/*
 * Has lookups find two kinds of hook, whichever module they search. The allocator's own functions
 * cannot take a worker's block, and a pointer to one could be kept anywhere. And dlsym passes over
 * a hook whose version is hidden.
 */
static void redirect_lookups(void)
{
    static const enum hook hooks[] = {
        HOOK_free,
        HOOK_realloc,
        HOOK_malloc_usable_size,
#define HOOK(name, kind, detail)
#define HIDDEN(name) HOOK_##name,
#include "hooks.def"
#undef HOOK
    };
    struct rebinding list[COUNT_OF(hooks)];
    size_t count = 0;
    for (const enum hook *hook = hooks; hook < hooks + COUNT_OF(hooks); hook++)
        if (hook_info[*hook].kind == ALLOCATOR || (is_foreseen(*hook) && company_is_libc(*hook)))
            list[count++] = (struct rebinding){hook_next[*hook], arch_hook_address(*hook)};
    rebind_lookups(list, count);
}

/*
 * All at once, and at the first call of any: dlsym takes the loader's lock, and frees an error that
 * the program may have yet to fetch. No such error is older than the first call of malloc.
 */
__attribute__((constructor)) void hooks_resolve(void)
{
    static bool has_begun;
    if (has_begun)
        return;
    has_begun = true;
    resolve(HOOK_free);
    for (enum hook hook = 0; hook < HOOK_COUNT; hook++)
        resolve(hook);
    if (!company_has_sanitizer() && !company_hides_hooks())
        redirect_lookups();
}

long hooks_system_call(enum hook hook, const uintptr_t *given, uintptr_t arguments[6])
{
    bool is_numbered = hook_info[hook].detail == HOOKS_NUMBERED;
    long number = is_numbered ? (long)given[0] : hook_info[hook].detail;
#if ARCH_HAS_OLD_CALLS
    number = number == SYS_open ? HOOKS_OPEN : number == SYS_fork ? HOOKS_SPAWN : number;
#endif
    bool lacks_first = number == HOOKS_OPEN || hook == HOOK_wait3;
    arguments[0] = (uintptr_t)AT_FDCWD;
    arguments[5] = 0;
    memcpy(arguments + lacks_first, given + is_numbered,
           (is_numbered || lacks_first ? 5 : 6) * sizeof *given);
    if (hook == HOOK_clone)
        arguments[0] = given[2]; /* its flags */
    return number == HOOKS_OPEN ? SYS_openat : number;
}

uintptr_t hooks_dispatch(enum hook hook, const uintptr_t *given)
{
    hooks_resolve();
    resolve(hook); /* in case that is what has called it */
    if (is_foreseen(hook)) {
        uintptr_t arguments[6];
        long number = hooks_system_call(hook, given, arguments);
        home_foresee(number, arguments);
        if (number == SYS_fcntl && capacity_is_hidden(arguments))
            return (uintptr_t)capacity_as_usual;
    }
    return hook_next[hook];
}
