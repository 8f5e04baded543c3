/*
 * forms.h - the instructions that stubs are tried on.
 */
#ifndef BOP_TESTS_FORMS_H
#define BOP_TESTS_FORMS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "arch/arch.h"
#include "form.h"

enum { WIDEST = 64 };

extern struct form forms[];
extern size_t form_count;

/* Adds one instruction of each form that accesses memory. Returns false without the library. */
bool forms_add_library(const char *name);
/* Adds every instruction in rare-forms.S. */
void forms_add_rare(void);

static inline uint64_t mix(uint64_t key, uint64_t value)
{
    key = (key ^ value) * UINT64_C(0x9e3779b97f4a7c15);
    return key ^ key >> 32;
}

/* The rest is in each processor's folder. */

/* Moves `*at` past an instruction, or past what is none and returns false. */
bool form_decode(const uint8_t **at, const uint8_t *end, struct form *form);
/* Returns 0 for an instruction that does not access memory, or only works where it is. */
uint64_t form_key(const struct form *form);
size_t form_operand_size(const struct form *form);
/* How many bytes it may touch in all, starting from `context`. */
size_t form_most_bytes(const struct form *form, const struct context *context);
/* The text lasts until the next call. */
const char *form_text(const struct form *form);

#endif
