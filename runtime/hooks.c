#include "hooks.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>

#include "arch/arch.h"
#include "home/home.h"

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
        errno = saved;
    }
    if (hook_info[hook].kind != WATCHED)
        hook_slots[hook] = hook_next[hook];
}

void hooks_resolve(void)
{
    for (enum hook hook = 0; hook < HOOK_COUNT; hook++)
        resolve(hook);
}

/* A later lookup could discard an error that the program has yet to fetch with dlerror(). */
static __attribute__((constructor)) void resolve_at_start(void)
{
    hooks_resolve();
}

long hooks_system_call(enum hook hook, const uintptr_t *given, uintptr_t arguments[6])
{
    bool is_numbered = hook == HOOK_syscall, lacks_pid = hook == HOOK_wait3;
    arguments[0] = arguments[5] = 0;
    memcpy(arguments + lacks_pid, given + is_numbered,
           (is_numbered || lacks_pid ? 5 : 6) * sizeof *given);
    return is_numbered ? (long)given[0] : hook_info[hook].detail;
}

uintptr_t hooks_dispatch(enum hook hook, const uintptr_t *given)
{
    /* dlsym frees a pending error, so free must be known by the time that one is allocated. */
    resolve(HOOK_free);
    resolve(hook);
    if (hook_info[hook].kind == WATCHED) {
        uintptr_t arguments[6];
        home_foresee(hooks_system_call(hook, given, arguments), arguments);
    }
    return hook_next[hook];
}
