/*
 * verdict.h - what home finds when it validates a segment. The log of events holds these too.
 */
#ifndef BOP_VERDICT_H
#define BOP_VERDICT_H

enum verdict {
    VALID,
    WRONG_PLACE,     /* the scout lost its way */
    WRONG_REGISTERS, /* which include a call's result */
    WRONG_BYTES,
    WRONG_PAGES, /* home has written pages that the worker took for unwritten */
    WRONG_MAPPINGS,
    WRONG_HEAP,
    WRONG_CLOCK,
};

#endif
