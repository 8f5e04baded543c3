/*
 * setup.h - seeded random states in which an instruction accesses a chosen address.
 */
#ifndef BOP_TESTS_SETUP_H
#define BOP_TESTS_SETUP_H

#include "forms.h"
#include "machine.h"

void setup_seed(uint64_t seed);
uint64_t setup_random(void);
/* Fills the registers and the data. */
void setup_randomize(struct state *state);
/*
 * Places the form in code, and points `state` at the code and the operand at `address`.
 * With `in_loop`, it stands between a comparison and code that uses and overwrites values.
 * Returns where the form is, or 0 if it cannot address that.
 */
uintptr_t setup_aim(const struct form *form, uintptr_t address, bool in_loop, struct state *state);

#endif
