/*
 * stack.h - the stack below the marker's frame.
 *
 * At a marker those pages are dead, so they are left open and untracked. What
 * is live in them at a segment's end is copied whole.
 */
#ifndef BOP_TRACK_STACK_H
#define BOP_TRACK_STACK_H

#include "arch/arch.h"

/* Maps the part of the stack that has yet to grow. */
bool stack_start(void);
/* Between segments, at a marker. */
void stack_at_marker(uintptr_t sp);
/* Opens more dead stack if `address` is in it. */
bool stack_grow(uintptr_t address);
/* Reports as read what a call in home may have changed: the stack from `address` up. */
void stack_report_read(uintptr_t address);
void stack_report_written(const struct context *context, bool is_at_marker);

#endif
