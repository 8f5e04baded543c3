/*
 * team.h - forks and ends the workers, which all start from the same moment.
 */
#ifndef BOP_HOME_TEAM_H
#define BOP_HOME_TEAM_H

#include "schedule.h"

/* Changes whenever workers are started or ended. */
extern uint64_t team_generation;
/* How long the last start took home. */
extern uint64_t team_start_ns;
/* Why this process will never speculate again, or NULL. */
extern const char *team_obstacle;

/* With signals held. Ends any workers that there are first. */
bool team_start(const struct outset *outset, bool is_at_marker);
/* With `wait`, no trace of any worker is left when this returns. */
void team_end(bool wait);
/*
 * Kills the workers, but leaves the shared memory valid until `team_end`. With `wait`, no trace of
 * them is left when this returns. Returns false in a child of the program, whose they are not.
 */
bool team_kill(bool wait);
/* Ends the workers for good. */
void team_forbid(const char *why);

const struct task *team_task(unsigned lane, const struct claim *claim);
/* Whether the cores that the program may use, or how it uses them, have changed since the fork. */
bool team_is_misplaced(void);
/* Whether the program has children of its own. */
bool team_has_siblings(void);
/* Whether a worker has been killed or stopped from outside. */
bool team_has_lost(unsigned lane);
/* Interrupts the program's code in a worker. */
void team_kick(unsigned lane);
/* Under chaos, may stop, continue or kill a worker. */
void team_meddle(void);
/* Wakes the workers that wait for news. */
void team_notify(void);

#endif
