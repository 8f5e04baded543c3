/*
 * encode.h - writes single instructions at `*at`, and moves that on.
 */
#ifndef BOP_X86_64_ENCODE_H
#define BOP_X86_64_ENCODE_H

#include "instruction.h"

enum {
    GS = 0x65,
    FS = 0x64,
    OP_ADD = 0x03,
    OP_SUB = 0x2b,
    OP_CMP = 0x3b,
    OP_TEST = 0x85,
    OP_STORE = 0x89,
    OP_LOAD = 0x8b,
    OP_LEA = 0x8d,
    IF_NOT_BELOW = 0x3,
    IF_EQUAL = 0x4,
    IF_NOT_EQUAL = 0x5,
    IF_SIGN = 0x8,
};

#define BYTES(at, ...)                                                                             \
    emit(at, (const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__}))

void emit(uint8_t **at, const void *bytes, size_t size);
void emit32(uint8_t **at, int32_t value);
uint8_t rex(bool wide, unsigned reg, unsigned index, unsigned base);
uint8_t modrm(unsigned mod, unsigned reg, unsigned rm);
/* Returns its end, to be aimed. */
uint8_t *emit_branch(uint8_t **at, unsigned condition);
/* An operation between a register, or an opcode's extension, and a cell. */
void emit_cell(uint8_t **at, bool wide, uint8_t opcode, unsigned reg, int offset);
void emit_jump_through(uint8_t **at, int offset);
void emit_lea(uint8_t **at, unsigned to, unsigned base, unsigned index, unsigned scale,
              int32_t displacement);
/* The operand's address, leaving out any segment. */
void emit_address(uint8_t **at, unsigned to, const struct instruction *instruction);
/* The instruction itself, with (%scratch) as its operand. */
void emit_rewritten(uint8_t **at, const struct instruction *instruction, unsigned scratch);

#endif
