/*
 * contest.h - times several commands in turn, against the first.
 */
#ifndef BOP_CONTEST_H
#define BOP_CONTEST_H

#include "trial.h"

#include <stddef.h>

struct spread {
    double median, lowest, highest;
};

/* Ratios are taken within each round, which cancels slow drift in the machine's speed. */
struct result {
    struct spread seconds;
    struct spread cpu_seconds;
    struct spread speedup; /* the baseline's time over this one's */
    struct spread cost;    /* this one's CPU time over the baseline's */
    double peak_mb;
    double adopted;         /* the median share of instances; NAN if none was counted */
    double output_bytes;    /* on stdout */
    int status;             /* of the last round, as from wait(2) */
    const char *difference; /* from the baseline's first run: "stdout", "stderr", "status"; NULL */
};

struct contender {
    const char *label;
    struct invocation run;
    bool own_output; /* another program's answer to the same problem: its bytes may differ */
    struct result result;
};

struct contest {
    const char *title;
    struct contender *contenders; /* the first is the baseline */
    size_t count;
    unsigned rounds;
    bool may_fail;        /* otherwise a non-zero status ends the command */
    struct trial *trials; /* round by round; filled by contest_run, and freed by its caller */
};

/* Fills in each result. Returns whether all output matched. Shows progress on a terminal. */
bool contest_run(struct contest *contest);

const struct trial *contest_trial(const struct contest *contest, unsigned round, size_t contender);

#endif
