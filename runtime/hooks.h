/*
 * hooks.h - the slots through which the program's calls reach the runtime.
 */
#ifndef BOP_HOOKS_H
#define BOP_HOOKS_H

#include "os.h"

enum hook {
#define HOOK(name, kind, detail) HOOK_##name,
#include "hooks.def"
#undef HOOK
    HOOK_COUNT
};

enum hook_kind { MARKER, ALLOCATOR, FORMAT, OUTPUT, CLOSE, CLOCK, WATCHED };

/* For watched functions that amount to no one system call, or have other arguments. */
enum {
    HOOKS_NUMBERED = -1, /* the first argument tells which */
    HOOKS_OPEN = -2,     /* openat, without its first argument */
    HOOKS_SBRK = -3,
    HOOKS_SPAWN = -4,
    HOOKS_THREAD = -5,
    HOOKS_CLOSE_STREAM = -6,
};

struct hook_info {
    const char *name;
    enum hook_kind kind;
    int detail;
};

extern const struct hook_info hook_info[HOOK_COUNT];

/* Where each hook jumps. */
extern uintptr_t hook_slots[HOOK_COUNT];
/* The function that each hook hides. */
extern uintptr_t hook_next[HOOK_COUNT];

#define NEXT(name) ((__typeof__(&(name)))hook_next[HOOK_##name])

/* Fills in `hook_next`, unless that has been done. */
void hooks_resolve(void);
/* The system call that a watched function amounts to, from the six arguments `given` to it. */
long hooks_system_call(enum hook hook, const uintptr_t *given, uintptr_t arguments[6]);
/* Tells home of a call, if need be, and returns the function that should get it. */
uintptr_t hooks_dispatch(enum hook hook, const uintptr_t *given);

#endif
