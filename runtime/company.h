/*
 * company.h - what else in the process stands in for the C library's functions.
 *
 * The runtime may guess or replace only functions whose behaviour it knows. Any other runs in a
 * worker like the program's own code.
 */
#ifndef BOP_COMPANY_H
#define BOP_COMPANY_H

#include "hooks.h"

/* A sanitizer keeps state of its own about memory, and cannot be called until it has started. */
bool company_has_sanitizer(void);
/* Whether the C library was loaded before this one, so that no call reaches a hook. */
bool company_hides_hooks(void);
/* The C library's own function. */
uintptr_t company_libc_function(const char *name);
/* The function that the program would call, where dlsym has `found` the next. */
uintptr_t company_allocator_function(const char *name, uintptr_t found);

/* Whether the hook leads to the C library. */
bool company_is_libc(enum hook hook);
/* Whether the allocator promises no more than the C library's, so that workers may replace it. */
bool company_has_plain_allocator(void);

#endif
