/*
 * form.h - an AArch64 instruction under test.
 *
 * The runtime's own decoder says how to aim it. The processor is the judge of
 * that decoder: see BESIDE_GUARD_PAGES in trial.h.
 */
#ifndef BOP_TESTS_FORM_H
#define BOP_TESTS_FORM_H

#include "instruction.h"

struct form {
    struct instruction decoded;
    bool transfers, pushes, is_masked; /* no load or store does */
};

#endif
