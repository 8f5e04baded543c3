/*
 * tactics.h - learns what workers had best do with an instance that they cannot finish usefully.
 */
#ifndef BOP_HOME_TACTICS_H
#define BOP_HOME_TACTICS_H

#include "os.h"

/* Tells whether a worker's first task after it was taken over failed on its bytes. */
void tactics_after_take_over(bool has_failed);
/* The last part of an instance, from a cut at `pc`, has failed after much work. */
void tactics_note_lost_end(uintptr_t pc);
void tactics_forget_lost_end(void);
void tactics_publish(void);

#endif
