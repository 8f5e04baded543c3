/*
 * proc.h - finds out whether the program has its own memory open as a file.
 *
 * Through /proc/self/mem it can rewrite its code and constants, with no change of protection.
 */
#ifndef BOP_HOME_PROC_H
#define BOP_HOME_PROC_H

#include "os.h"

/* By its name alone. It may be NULL. A worker may call this. */
bool proc_may_be_memory(const char *path);
bool proc_is_memory(int directory, const char *path);
/* Whether any file in /proc is open for writing. */
bool proc_is_open(void);

#endif
