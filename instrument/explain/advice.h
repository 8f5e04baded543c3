/*
 * advice.h - puts a cause into words, with the change that removes it.
 */
#ifndef BOP_EXPLAIN_ADVICE_H
#define BOP_EXPLAIN_ADVICE_H

#include "causes.h"

struct advice {
    const char *kind; /* a stable word, for programs */
    const char *problem, *remedy;
};

struct advice advice_for_cause(const struct cause *cause);
/* `why` is the runtime's reason for starting no worker. */
struct advice advice_for_obstacle(const char *why);
/* `why` is the reason that the library could not be preloaded, or NULL if it was. */
struct advice advice_for_no_region(const char *why);

#endif
