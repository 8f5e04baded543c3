/*
 * comparison.h - one figure for each policy on each workload: a table, JSON and a chart.
 */
#ifndef BOP_COMPARISON_H
#define BOP_COMPARISON_H

#include "bench.h"

enum { COMPARED_POLICIES = 4, MAX_COMPARED_ROWS = 16 };

/* Their names. Ends with NULL. */
extern const char *const compared_policies[COMPARED_POLICIES + 1];

struct comparison {
    const char *name; /* of its JSON member and, after "policies-", of its chart */
    const char *title, *unit;
    bool summed; /* the last row is the total; otherwise it is the mean */
    size_t row_count;
    const char *labels[MAX_COMPARED_ROWS + 1];
    double values[MAX_COMPARED_ROWS * COMPARED_POLICIES];
};

/* Returns the new row's values, one for each policy, to fill in. */
double *comparison_add_row(struct comparison *comparison, const char *label);

void comparison_report(struct bench *bench, const struct comparison *comparison);

#endif
