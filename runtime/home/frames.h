/*
 * frames.h - tells whether all that lies below the stack pointer is dead.
 *
 * It is not on a coroutine's or a signal's stack. Such a stack can lie inside the main one, so
 * only the chain of frames tells. Each position is unwound once.
 */
#ifndef BOP_HOME_FRAMES_H
#define BOP_HOME_FRAMES_H

#include "arch/arch.h"

/* On the program's stack, in the marker that has begun an instance. */
bool frames_are_main_at_marker(uintptr_t sp);
/* On the runtime's stack, for a context that is at a call. */
bool frames_are_main_at_call(const struct context *context);

#endif
