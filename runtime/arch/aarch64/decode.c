/*
 * decode.c - reduces an instruction to what stubs need.
 *
 * A form is only given where the bytes touched follow from an address and a
 * size. `uses` may hold spare registers, and `kills` may lack some. Whatever is
 * not recognised is immovable. Field names are those of the Arm manual.
 */
#include "instruction.h"

enum { RN_FIELD = 0x1f << 5, RM_FIELD = 0x1f << 16, IMM9_FIELD = 0x1ff << 12 };

static unsigned field(uint32_t word, unsigned lowest, unsigned width)
{
    return word >> lowest & ((1U << width) - 1);
}

static int32_t signed_field(uint32_t word, unsigned lowest, unsigned width)
{
    return (int32_t)(word << (32 - lowest - width)) >> (32 - width);
}

static bool bit(uint32_t word, unsigned number)
{
    return word >> number & 1;
}

/* The register whose field starts at bit `lowest`, as a set. */
static uint32_t named(uint32_t word, unsigned lowest)
{
    return 1U << field(word, lowest, 5);
}

static void set_access(struct instruction *to, uint32_t direct, unsigned size, bool loads)
{
    to->transfer = GOES_ON;
    to->form = FORM_OPERAND;
    to->has_operand = true;
    to->direct = direct & ~(uint32_t)RN_FIELD;
    to->size = (uint8_t)size;
    to->reads = loads;
    to->writes = !loads;
    to->base = (uint8_t)field(to->word, 5, 5);
    to->uses = named(to->word, 5);
}

static void set_data(struct instruction *to, uint32_t registers)
{
    *(to->reads ? &to->kills : &to->uses) |= registers;
}

/* Modes 1 and 3 write back, after the access and before it. */
static void set_offset(struct instruction *to, int32_t offset, unsigned mode)
{
    to->displacement = mode == 1 ? 0 : offset;
    to->step = (int16_t)(mode & 1 ? offset : 0);
}

/* A comparison that fails writes nothing, which is as good as writing what was read. */
static void set_atomic(struct instruction *to, unsigned size)
{
    uint32_t data = named(to->word, 0) | named(to->word, 16);
    set_access(to, to->word, size, true);
    to->writes = true;
    to->uses |= data | data << 1;
}

/* Processors differ on what a write-back to a register that is also data does. */
static void reject_if(struct instruction *to, bool condition)
{
    if (condition)
        *to = (struct instruction){
            .address = to->address, .word = to->word, .transfer = IMMOVABLE, .uses = LIVE_ALL};
}

static bool names_base(const struct instruction *to, uint32_t data)
{
    return to->base != SP && data >> to->base & 1;
}

static void decode_atomic(uint32_t word, struct instruction *to)
{
    enum { SWAP = 8, LOAD_ACQUIRE = 12 };
    unsigned size = 1U << field(word, 30, 2), operation = field(word, 12, 4);
    if (operation <= SWAP) {
        set_atomic(to, size);
    } else if (operation == LOAD_ACQUIRE && field(word, 22, 2) == 2) {
        set_access(to, word, size, true);
        set_data(to, named(word, 0));
    }
}

static void decode_single(uint32_t word, struct instruction *to)
{
    unsigned size = field(word, 30, 2), opc = field(word, 22, 2), mode = field(word, 10, 2);
    bool is_vector = bit(word, 26), is_scaled = bit(word, 24), is_indexed = bit(word, 21);
    unsigned scale = is_vector ? size | (opc & 2) << 1 : size;
    uint32_t data = is_vector ? 0 : named(word, 0);
    if (!is_scaled && is_indexed && mode != 2) {
        if (mode == 0 && !is_vector)
            decode_atomic(word, to);
        return;
    }
    if (!is_vector && size == 3 && opc == 2) { /* a prefetch */
        to->transfer = GOES_ON;
        return;
    }
    set_access(to, (word & 0xc4c0001f) | 0x39000000, 1U << scale, is_vector ? opc & 1 : opc);
    set_data(to, data);
    if (is_scaled) {
        to->displacement = (int32_t)(field(word, 10, 12) << scale);
    } else if (is_indexed) {
        to->index = (uint8_t)field(word, 16, 5);
        to->extension = (uint8_t)field(word, 13, 3);
        to->shift = (uint8_t)(bit(word, 12) ? scale : 0);
        to->uses |= named(word, 16);
    } else {
        set_offset(to, signed_field(word, 12, 9), mode);
        reject_if(to, mode & 1 && names_base(to, data));
    }
    reject_if(to, scale > 4);
}

static void decode_pair(uint32_t word, struct instruction *to)
{
    unsigned opc = field(word, 30, 2), mode = field(word, 23, 2);
    bool is_vector = bit(word, 26), loads = bit(word, 22);
    unsigned scale = 2 + (is_vector ? opc : opc >> 1);
    uint32_t data = is_vector ? 0 : named(word, 0) | named(word, 10);
    if (opc == 3 || (opc == 1 && !is_vector && !loads)) /* the latter stores a memory tag */
        return;
    set_access(to, (word & 0xc4407c1f) | 0x29000000, 2U << scale, loads);
    set_data(to, data);
    set_offset(to, signed_field(word, 15, 7) * (1 << scale), mode);
    to->loads_base = loads && names_base(to, data);
    reject_if(to, (mode & 1 && names_base(to, data)) ||
                      (loads && field(word, 0, 5) == field(word, 10, 5)));
}

/* Exclusive loads and stores are left out: a stub between them would make the store fail. */
static void decode_ordered(uint32_t word, struct instruction *to)
{
    unsigned size = 1U << field(word, 30, 2);
    if (bit(word, 23) && bit(word, 21)) {
        set_atomic(to, size);
    } else if (bit(word, 23)) {
        set_access(to, word, size, bit(word, 22));
        set_data(to, named(word, 0));
    } else if (bit(word, 21) && !bit(word, 31)) {
        set_atomic(to, 8 * size);
    }
}

static void decode_ordered_with_offset(uint32_t word, struct instruction *to)
{
    set_access(to, word & ~(uint32_t)IMM9_FIELD, 1U << field(word, 30, 2), field(word, 22, 2));
    set_data(to, named(word, 0));
    to->displacement = signed_field(word, 12, 9);
}

static unsigned structure_size(uint32_t word)
{
    static const uint8_t registers[16] = {4, 0, 4, 0, 3, 0, 3, 1, 2, 0, 2};
    if (!bit(word, 24))
        return bit(word, 21) ? 0 : registers[field(word, 12, 4)] * (8U << bit(word, 30));
    unsigned lanes = 2 * bit(word, 13) + bit(word, 21) + 1, scale = field(word, 14, 2);
    return lanes << (scale == 3 ? field(word, 10, 2) : scale == 2 ? 2U + bit(word, 10) : scale);
}

static void decode_structure(uint32_t word, struct instruction *to)
{
    unsigned size = structure_size(word), step_register = field(word, 16, 5);
    bool writes_back = bit(word, 23);
    if (!size || (!writes_back && step_register))
        return;
    set_access(to, word & ~(RM_FIELD | 1U << 23), size, bit(word, 22));
    if (writes_back && step_register == ZERO) {
        to->step = (int16_t)size;
    } else if (writes_back) {
        to->step_register = (uint8_t)step_register;
        to->uses |= named(word, 16);
    }
}

static void set_computation(struct instruction *to, uint32_t uses, uint32_t kills)
{
    to->transfer = GOES_ON;
    to->uses = uses;
    to->kills = kills;
}

static void decode_with_immediate(uint32_t word, struct instruction *to)
{
    enum { ADDRESS = 1, ADD, LOGICAL = 4, MOVE, BIT_FIELD };
    unsigned kind = field(word, 23, 3), opc = field(word, 29, 2);
    if (kind <= ADDRESS) {
        int64_t offset = (int64_t)signed_field(word, 5, 19) * 4 + opc;
        to->is_relative = true;
        to->target = bit(word, 31) ? round_down(to->address, 4 * KIB) + (uintptr_t)offset * 4 * KIB
                                   : to->address + (uintptr_t)offset;
        set_computation(to, 0, named(word, 0));
    } else if (kind == MOVE) {
        set_computation(to, opc == 3 ? named(word, 0) : 0, named(word, 0));
    } else if (kind == ADD || kind == LOGICAL || (kind == BIT_FIELD && opc != 1)) {
        set_computation(to, named(word, 5), named(word, 0));
    } else if (kind == BIT_FIELD || opc == 0) {
        set_computation(to, named(word, 0) | named(word, 5) | named(word, 16), 0);
    }
}

static void decode_with_registers(uint32_t word, struct instruction *to)
{
    enum { SELECT = 0xd4, ONE_SOURCE = 0x2d6 };
    uint32_t sources = named(word, 5) | named(word, 16);
    if (!bit(word, 28) || field(word, 21, 8) == SELECT)
        set_computation(to, sources, named(word, 0));
    else if (bit(word, 24))
        set_computation(to, sources | named(word, 10), named(word, 0));
    else if (field(word, 21, 10) != ONE_SOURCE || !field(word, 16, 5)) /* not one that signs */
        set_computation(to, sources | named(word, 0), 0);
}

static void set_transfer(struct instruction *to, enum transfer transfer, int32_t words,
                         uint32_t uses)
{
    to->transfer = (uint8_t)transfer;
    to->target = to->address + (uintptr_t)((intptr_t)words * INSTRUCTION_LENGTH);
    to->uses = uses;
}

static void decode_control(uint32_t word, struct instruction *to)
{
    enum { ALWAYS = 14 };
    if ((word & 0xfc000000) == 0x14000000)
        set_transfer(to, JUMPS, signed_field(word, 0, 26), 0);
    else if ((word & 0xff000010) == 0x54000000)
        set_transfer(to, field(word, 0, 4) < ALWAYS ? BRANCHES : JUMPS, signed_field(word, 5, 19),
                     0);
    else if ((word & 0x7c000000) == 0x34000000) /* on a register, or on one bit of it */
        set_transfer(to, BRANCHES, signed_field(word, 5, bit(word, 25) ? 14 : 19), named(word, 0));
    else if (word == 0xd503201f) /* nop */
        set_computation(to, 0, 0);
    else if ((word & 0xffffffe0) == 0xd53bd040) /* mrs tpidr_el0 */
        set_computation(to, 0, named(word, 0));
}

void decode(uint32_t word, uintptr_t address, struct instruction *to)
{
    *to = (struct instruction){.address = address,
                               .word = word,
                               .transfer = IMMOVABLE,
                               .uses = LIVE_ALL,
                               .index = NO_REGISTER,
                               .step_register = NO_REGISTER};
    if ((word & 0x3a000000) == 0x38000000)
        decode_single(word, to);
    else if ((word & 0x3a000000) == 0x28000000)
        decode_pair(word, to);
    else if ((word & 0x3f000000) == 0x08000000)
        decode_ordered(word, to);
    else if ((word & 0x3f200c00) == 0x19000000)
        decode_ordered_with_offset(word, to);
    else if ((word & 0xbe000000) == 0x0c000000)
        decode_structure(word, to);
    else if ((word & 0x1c000000) == 0x10000000)
        decode_with_immediate(word, to);
    else if ((word & 0x0e000000) == 0x0a000000)
        decode_with_registers(word, to);
    else if ((word & 0x0e000000) == 0x0e000000) /* floating point and SIMD */
        set_computation(to, named(word, 5), 0);
    else if ((word & 0x1c000000) == 0x14000000)
        decode_control(word, to);
}

/* The decoder is part of the runtime, and calls nothing. */
uintptr_t code_decoder(void)
{
    return (uintptr_t)decode;
}

bool code_is_decoding(void)
{
    return false;
}
