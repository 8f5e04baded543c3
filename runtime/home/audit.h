/*
 * audit.h - checks the savings that workers claim against the clock.
 *
 * A worker cannot tell how much slower than home it runs: stubs, caches and
 * memory bandwidth all play a part. Where instances are regular, home can.
 */
#ifndef BOP_HOME_AUDIT_H
#define BOP_HOME_AUDIT_H

#include "os.h"

struct audit {
    /* The stretch that is being checked. */
    uint64_t start_ns, start_instance, tasks, claimed_ns;
    uint64_t own_ns, own_instances, shortest_ns, longest_ns;
    unsigned discount; /* in percent */
};

/* Starts a new stretch, since the last does not show what speculation does. */
void audit_restart(struct audit *audit);
void audit_note_run(struct audit *audit, uint64_t elapsed_ns, uint64_t instances);
/* Returns how much of a task's adopted work is really time saved. */
uint64_t audit_adopted(struct audit *audit, uint64_t adopted_ns);

#endif
