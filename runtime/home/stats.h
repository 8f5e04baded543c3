/*
 * stats.h - counts what speculation did, and writes it out at exit.
 */
#ifndef BOP_HOME_STATS_H
#define BOP_HOME_STATS_H

#include "os.h"

struct stats {
    uint64_t speculated, adopted; /* instances */
    uint64_t tasks, segments, take_overs, corrections, forks;
    uint64_t work_ns;   /* adopted */
    uint64_t serial_ns; /* that home spent in the runtime */
};

extern struct stats stats;

/* Makes this the process whose statistics are written. */
void stats_start(void);
void stats_note_outcome(bool success, uint64_t instances);

#endif
