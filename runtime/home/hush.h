/*
 * hush.h - keeps a worker that someone stops or continues from sending the program SIGCHLD.
 *
 * Linux sends that for every child, unless the signal's action has SA_NOCLDSTOP. So if the
 * program could notice it, the flag is set for as long as workers are its only children.
 */
#ifndef BOP_HOME_HUSH_H
#define BOP_HOME_HUSH_H

#include "os.h"

/* Before a fork. Returns false if the program could notice, and has children to listen to. */
bool hush_start(void);
/* Takes the flag away again, if it is ours. No worker may be left. */
void hush_end(void);
bool hush_is_on(void);
/* The program is about to block SIGCHLD. Returns whether the workers are unprepared for that. */
bool hush_expect_blocking(void);

#endif
