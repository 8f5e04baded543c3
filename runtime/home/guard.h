/*
 * guard.h - lets home touch addresses that a worker names without crashing.
 *
 * Home's mappings may have changed since the fork. Signals must be held.
 */
#ifndef BOP_HOME_GUARD_H
#define BOP_HOME_GUARD_H

#include <stdbool.h>

/* Returns what `function` does, or false if it faults. */
bool guard_run(bool (*function)(const void *), const void *argument);
/* Gives the program its fault handlers back. Call it before the program runs again. */
void guard_lower(void);

#endif
