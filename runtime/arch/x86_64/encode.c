#include "encode.h"

#include <string.h>

#include "code/stub.h"

void emit(uint8_t **at, const void *bytes, size_t size)
{
    memcpy(*at, bytes, size);
    *at += size;
}

void emit32(uint8_t **at, int32_t value)
{
    emit(at, &value, sizeof value);
}

uint8_t rex(bool wide, unsigned reg, unsigned index, unsigned base)
{
    return (uint8_t)(0x40 | wide << 3 | reg >> 3 << 2 | index >> 3 << 1 | base >> 3);
}

uint8_t modrm(unsigned mod, unsigned reg, unsigned rm)
{
    return (uint8_t)(mod << 6 | (reg & 7) << 3 | (rm & 7));
}

void aim(uint8_t *end, uintptr_t target)
{
    int32_t offset = (int32_t)(target - (uintptr_t)end);
    memcpy(end - sizeof offset, &offset, sizeof offset);
}

void emit_jump(uint8_t **at, uintptr_t target)
{
    BYTES(at, 0xe9, 0, 0, 0, 0);
    aim(*at, target);
}

uint8_t *emit_branch(uint8_t **at, unsigned condition)
{
    BYTES(at, 0x0f, (uint8_t)(0x80 | condition), 0, 0, 0, 0);
    return *at;
}

void emit_cell(uint8_t **at, bool wide, uint8_t opcode, unsigned reg, int offset)
{
    BYTES(at, GS, rex(wide, reg, 0, 0), opcode, modrm(0, reg, 4), 0x25);
    emit32(at, offset);
}

void emit_jump_through(uint8_t **at, int offset)
{
    emit_cell(at, false, 0xff, 4, offset);
}

void emit_lea(uint8_t **at, unsigned to, unsigned base, unsigned index, unsigned scale,
              int32_t displacement)
{
    bool is_short = base != NO_REGISTER && displacement == (int8_t)displacement;
    unsigned mod = base == NO_REGISTER ? 0 : is_short ? 1 : 2;
    unsigned shift = index == NO_REGISTER ? 0 : (unsigned)__builtin_ctz(scale);
    base = base == NO_REGISTER ? RBP : base;
    index = index == NO_REGISTER ? RSP : index;
    BYTES(at, rex(true, to, index, base), OP_LEA, modrm(mod, to, 4), modrm(shift, index, base));
    emit(at, &displacement, is_short ? 1 : sizeof displacement);
}

void emit_address(uint8_t **at, unsigned to, const struct instruction *instruction)
{
    if (!instruction->is_relative) {
        emit_lea(at, to, instruction->base, instruction->index, instruction->scale,
                 instruction->displacement);
        return;
    }
    BYTES(at, rex(true, to, 0, 0), OP_LEA, modrm(0, to, 5), 0, 0, 0, 0);
    aim(*at, instruction->target);
}

void emit_rewritten(uint8_t **at, const struct instruction *instruction, unsigned scratch)
{
    const uint8_t *bytes = instruction->bytes;
    size_t next = instruction->opcode_at;
    for (size_t i = 0; i < next; i++)
        if (bytes[i] != FS)
            BYTES(at, bytes[i]);
    /* VEX and EVEX hold the X and B bits of REX inverted. */
    uint8_t inverted = scratch < R8 ? 0x60 : 0x40;
    if (instruction->encoding == ENCODING_VEX2) {
        BYTES(at, 0xc4, (uint8_t)((bytes[next + 1] & 0x80) | inverted | 1), bytes[next + 1] & 0x7f);
        next += 2;
    } else if (instruction->encoding != ENCODING_LEGACY) {
        BYTES(at, bytes[next], (uint8_t)((bytes[next + 1] & 0x9f) | inverted));
        next += 2;
    } else if ((bytes[next] & 0xf0) == 0x40) {
        BYTES(at, (uint8_t)((bytes[next] & 0xfc) | scratch >> 3));
        next++;
    } else if (scratch >= R8) {
        BYTES(at, rex(false, 0, 0, scratch));
    }
    emit(at, bytes + next, instruction->modrm_at - next);
    BYTES(at, modrm(0, bytes[instruction->modrm_at] >> 3, scratch));
    emit(at, bytes + instruction->operand_end, instruction->length - instruction->operand_end);
}
