/*
 * forms.h - the instructions that stubs are tried on.
 */
#ifndef BOP_TESTS_FORMS_H
#define BOP_TESTS_FORMS_H

#include <Zydis/Zydis.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct form {
    uint8_t bytes[ZYDIS_MAX_INSTRUCTION_LENGTH];
    ZydisDecodedInstruction decoded;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

extern struct form forms[];
extern size_t form_count;

/* Adds one instruction of each form that accesses memory. Returns false without the library. */
bool forms_add_library(const char *name);
/* Adds every instruction in rare-forms.S. */
void forms_add_rare(void);
/* The text lasts until the next call. */
const char *form_text(const struct form *form);

#endif
