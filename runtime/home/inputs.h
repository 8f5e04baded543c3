/*
 * inputs.h - tells workers where the program has got to in its files and pipes.
 */
#ifndef BOP_HOME_INPUTS_H
#define BOP_HOME_INPUTS_H

#include "schedule.h"

/* Each is called at a marker. */
void inputs_start(void);
void inputs_note_offsets(int64_t offsets[MAX_FILES]);
/* Copies a pipe's contents if a worker has asked for them, and returns whether one has. */
bool inputs_serve(void);

#endif
