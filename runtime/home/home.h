/*
 * home.h - the ways into the runtime in the program's own process.
 *
 * Home is never protected, patched or rolled back. It makes every system call
 * itself, and takes from workers only what adopt.c has checked.
 */
#ifndef BOP_HOME_H
#define BOP_HOME_H

#include "arch/arch.h"

struct bop_site_;

/* What home_begin() returns to have the program stopped for home_arrive(). */
#define HOME_STOP (~0UL)

/* These run on the program's stack, like any function. */
unsigned long home_begin(const struct bop_site_ *site, uintptr_t frame, uintptr_t sp);
unsigned long home_end(const struct bop_site_ *site, uintptr_t frame);
/* The program is about to make a system call that workers may not outlive. */
void home_foresee(long number, const uintptr_t *arguments);

/* In a worker: whether that might do anything. A path must be the worker's own copy. */
bool home_must_foresee(long number, const uintptr_t *arguments);

/* This runs on the runtime's stack, with signals held. */
_Noreturn void home_arrive(struct context *context);
/* These bracket the time in the runtime. Leaving also restores the fault handlers. */
void home_enter(void);
void home_leave(void);
/* Lets the program go on from `context`, which is not at a marker. */
_Noreturn void home_resume(struct context *context);

extern struct context home_context;
extern const uint64_t home_held_signals;
/* The program's own signal mask, while signals are held. */
extern uint64_t home_signal_mask;

extern struct settings home_settings;

/* A memory_reader for home's own memory. */
static inline bool home_read(void *to, uintptr_t from, size_t size)
{
    __builtin_memcpy(to, (const void *)from, size);
    return true;
}

uint64_t home_clock(void);
/* Tells the workers how far ahead to go, and in what steps. */
void home_publish_plan(void);

#endif
