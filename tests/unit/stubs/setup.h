/*
 * setup.h - seeded random states in which an instruction accesses a chosen address.
 */
#ifndef BOP_TESTS_SETUP_H
#define BOP_TESTS_SETUP_H

#include "forms.h"
#include "machine.h"

void setup_seed(uint64_t seed);
uint64_t setup_random(void);
void setup_fill(void *to, size_t size);

/* The rest is in each processor's folder. */

/* Fills the registers and the data. */
void setup_randomize(struct state *state);
/*
 * Places the form in code, and points `state` at the code and the operand at `address`.
 * With `in_loop`, it stands between a comparison and code that uses and overwrites values.
 * Returns where the form is, or 0 if it cannot address that.
 */
uintptr_t setup_aim(const struct form *form, uintptr_t address, bool in_loop, struct state *state);
/* Writes code that ends a run, by the return gate or by a trap. Returns its size. */
size_t setup_ending(uint8_t *bytes);
/* Says which registers differ after the form has run twice, or returns NULL. */
const char *setup_compare(const struct form *form, const struct context *a,
                          const struct context *b);

#endif
