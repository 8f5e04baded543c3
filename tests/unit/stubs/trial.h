/*
 * trial.h - compares one form's stub with the instruction itself.
 */
#ifndef BOP_TESTS_TRIAL_H
#define BOP_TESTS_TRIAL_H

#include "forms.h"

enum situation {
    NOT_SHARED,
    FIRST_TOUCH_OF_PAGE,
    FIRST_TOUCH_OF_BYTES,
    ALREADY_READ,
    ALREADY_WRITTEN,
    PARTLY_MARKED,
    REMEMBERED,
    INTERRUPTED,
    ACROSS_SHARED_PAGES,
    OUT_OF_SHARED_PAGE,
    INTO_SHARED_PAGE,
    /* No stub runs: the processor's faults show which bytes the instruction touches. */
    BESIDE_GUARD_PAGES,
};

enum verdict { AGREES, DIFFERS, DECLINED, CANNOT_RUN, VERDICTS };

/* Prints what differs, if anything does. */
enum verdict trial_run(const struct form *form, enum situation situation);

#endif
