/*
 * causes.h - why work was lost, and how much time each cause cost.
 */
#ifndef BOP_EXPLAIN_CAUSES_H
#define BOP_EXPLAIN_CAUSES_H

#include "object.h"
#include "regions.h"

enum cause_kind {
    /* With an object. */
    CAUSE_DEPENDENCE,
    CAUSE_STUBS,
    /* With a place. */
    CAUSE_SYSTEM_CALL,
    CAUSE_CLOCK,
    CAUSE_INPUT,
    CAUSE_ACCESS,
    CAUSE_INSTRUCTION,
    CAUSE_ALLOCATION,
    /* With neither. */
    CAUSE_SHORT_INSTANCES,
    CAUSE_LITTLE_WORK,
    CAUSE_MEMORY,
    CAUSE_UNWATCHED_MEMORY,
    CAUSE_CHANGED_PAGES,
    CAUSE_CALL_RESULT,
    CAUSE_CONTROL,
    CAUSE_BETWEEN,
    CAUSE_KINDS,
};

enum { MAX_PLACES = 4 };

struct places {
    struct place list[MAX_PLACES];
    size_t count;
};

struct cause {
    enum cause_kind kind;
    const struct region *region;
    double lost_ns;
    double rank; /* the same, but not limited to the gain that the region missed */
    struct object object;
    struct object neighbour; /* for stubs: what they access, at `reads` */
    size_t differences;      /* how often validation found the object changed */
    struct places reads, writes;
    struct place place;
    uint64_t detail; /* as for the enum stop_cause behind it */
    bool is_between; /* it stopped a worker between instances */
};

struct causes {
    struct cause *list; /* the costliest first, without those that cost next to nothing */
    size_t count;
    Dwfl **images; /* which hold the names in the list */
    size_t image_count;
};

struct causes causes_find(const struct log *log, const struct regions *regions);
void causes_free(struct causes *causes);

#endif
