/*
 * phase.h - the points between one run of an inner loop and the next.
 *
 * The code there often computes new data from the loop's results, which a scout lacks. Once that
 * has cost a task, scouts report where they come to such a point and wait, and home brings them
 * up to date when it gets there itself.
 */
#ifndef BOP_HOME_PHASE_H
#define BOP_HOME_PHASE_H

#include "os.h"

/* The first instance of the next phase, if a scout has reported one; or else UINT64_MAX. */
uint64_t phase_next(void);
/* Home has come to it. */
void phase_begin(uint64_t instance_ns);
/* Where the next phase is likely to begin, or 0. */
uint64_t phase_horizon(void);

#endif
