/*
 * form.h - an x86-64 instruction under test.
 */
#ifndef BOP_TESTS_FORM_H
#define BOP_TESTS_FORM_H

#include <Zydis/Zydis.h>
#include <stdbool.h>
#include <stdint.h>

struct form {
    uint8_t bytes[ZYDIS_MAX_INSTRUCTION_LENGTH];
    ZydisDecodedInstruction decoded;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    bool transfers, pushes, is_masked;
};

#endif
