/*
 * stub.c - machine code for stubs.
 *
 * With T as the scratch register, a stub is:
 *
 *         adr   T, cells
 *         stp   x16, x17, [T]
 *         add   T, base, offset
 *         ...                      ; counts down to the gate, unless the fragment has settled
 *         ubfx  x17, T, page
 *         ldr   x17, [table, x17]  ; the distance to the alias
 *         cbz   x17, 1f            ; the page is not shared
 *         add   T, T, x17
 *         ...                      ; to the gate, or to mark a first write, unless all is marked
 *     1:  ldr   x16, cells.x16     ; and x17
 *         op    [T]
 *         add   base, base, step   ; if it writes back
 *
 * Nothing here changes the flags. T is a dead register if there is one. If not,
 * the thread pointer holds its value until the cells can, and is then put back:
 * no code that changes the thread pointer is let run in a worker.
 */
#include "code/stub.h"

#include <string.h>

#include "code/text.h"
#include "gate.h"

#define ADD_IMMEDIATE 0x91000000U
#define SUBTRACT_IMMEDIATE 0xd1000000U
#define ADD_EXTENDED 0x8b200000U
#define MOVE_WIDE 0xd2800000U
#define MOVE_KEEPING 0xf2800000U
#define MOVE_INVERTED 0x92800000U
#define EXTRACT_BITS 0xd3400000U
#define ADDRESS_OF 0x10000000U
#define LOAD_LITERAL 0x58000000U
#define LOAD_ELEMENT 0xf8607800U
#define STORE_PAIR 0xa9000000U
#define TRANSFER_UNSCALED 0x38000000U
#define IF_ZERO 0xb4000000U
#define IF_NOT_ZERO 0xb5000000U
#define JUMP_TO_REGISTER 0xd61f0000U
#define READ_THREAD_POINTER 0xd53bd040U
#define WRITE_THREAD_POINTER 0xd51bd040U

enum { IMM19 = 0x7ffff << 5, IMM14 = 0x3fff << 5, WHOLE_REGISTER = 3, COUNTDOWN_WORDS = 8 };
enum direction { STORE, LOAD, LOAD_SIGNED };

#define CELL(name) ((unsigned)offsetof(struct cells, name))

static void emit(uint8_t **at, uint32_t word)
{
    memcpy(*at, &word, sizeof word);
    *at += sizeof word;
}

static uint32_t near_offset(const uint8_t *from, uintptr_t to)
{
    return (uint32_t)((to - (uintptr_t)from) << 3) & IMM19;
}

void aim(uint8_t *end, uintptr_t target)
{
    uint8_t *at = end - INSTRUCTION_LENGTH;
    emit_jump(&at, target);
    text_publish(end - INSTRUCTION_LENGTH, end);
}

void emit_jump(uint8_t **at, uintptr_t target)
{
    emit(at, encode_jump((uintptr_t)*at, target));
}

/* Tests x17. Returns the end of the branch, which is still to be aimed. */
static uint8_t *emit_branch(uint8_t **at, uint32_t condition)
{
    emit(at, condition | X17);
    return *at;
}

static void aim_branches(uint8_t *const *ends, size_t count, const uint8_t *target)
{
    for (size_t i = 0; i < count; i++) {
        uint8_t *at = ends[i] - INSTRUCTION_LENGTH;
        emit(&at, *(const uint32_t *)at | near_offset(at, (uintptr_t)target));
    }
}

/* `operation` takes an address near the code: that of a cell. */
static void emit_cell(uint8_t **at, uint32_t operation, unsigned reg, const struct copy *copy,
                      unsigned offset)
{
    emit(at, operation | near_offset(*at, (uintptr_t)cells_for(copy->instruction) + offset) | reg);
}

static void emit_transfer(uint8_t **at, enum direction direction, unsigned width, unsigned reg,
                          unsigned base, unsigned offset)
{
    emit(at, TRANSFER_UNSCALED | (uint32_t)__builtin_ctz(width) << 30 | direction << 22 |
                 offset << 12 | base << 5 | reg);
}

/* With `in_two`, it takes two instructions whatever the amount. */
static void emit_add(uint8_t **at, unsigned to, unsigned from, int32_t amount, bool in_two)
{
    uint32_t operation = amount < 0 ? SUBTRACT_IMMEDIATE : ADD_IMMEDIATE;
    uint32_t size = (uint32_t)(amount < 0 ? -amount : amount);
    emit(at, operation | (size & 0xfff) << 10 | from << 5 | to);
    if (size >> 12 || in_two)
        emit(at, operation | 1 << 22 | size >> 12 << 10 | to << 5 | to);
}

static void emit_add_register(uint8_t **at, unsigned to, unsigned from, unsigned addend,
                              unsigned extension, unsigned shift)
{
    emit(at, ADD_EXTENDED | addend << 16 | extension << 13 | shift << 10 | from << 5 | to);
}

static void emit_extract(uint8_t **at, unsigned to, unsigned from, unsigned lowest, unsigned end)
{
    emit(at, EXTRACT_BITS | lowest << 16 | (end - 1) << 10 | from << 5 | to);
}

static void emit_constant(uint8_t **at, unsigned to, uint64_t value)
{
    uint32_t operation = MOVE_WIDE;
    for (unsigned part = 0; part < 4; part++) {
        uint32_t bits = (uint16_t)(value >> 16 * part);
        if (bits || (part == 3 && !value)) {
            emit(at, operation | part << 21 | bits << 5 | to);
            operation = MOVE_KEEPING;
        }
    }
}

static void choose_scratch(struct copy *copy, uint32_t live)
{
    const uint32_t usable = ~(1U << X16 | 1U << X17 | 1U << FP | 1U << LR | 1U << SP);
    uint32_t dead = usable & ~live;
    uint32_t spare = usable & ~(copy->instruction->uses | copy->instruction->kills);
    copy->scratch = (uint8_t)__builtin_ctz(dead ? dead : spare);
    copy->spills = !dead;
}

/* Frees the scratch register, x16 and x17. The last two keep their values if those are used. */
static void emit_saves(uint8_t **at, const struct copy *copy)
{
    const struct instruction *instruction = copy->instruction;
    unsigned scratch = copy->scratch;
    if (copy->spills)
        emit(at, WRITE_THREAD_POINTER | scratch);
    emit_cell(at, ADDRESS_OF, scratch, copy, 0);
    emit(at, STORE_PAIR | X17 << 10 | scratch << 5 | X16);
    if (instruction->loads_base)
        emit_transfer(at, STORE, 8, instruction->base, scratch, CELL(base));
    if (!copy->spills)
        return;
    emit(at, READ_THREAD_POINTER | X16);
    emit_transfer(at, STORE, 8, X16, scratch, CELL(spill));
    emit_transfer(at, LOAD, 8, X16, scratch, CELL(thread_pointer));
    emit(at, WRITE_THREAD_POINTER | X16);
    if (instruction->uses & 1U << X16)
        emit_transfer(at, LOAD, 8, X16, scratch, CELL(x16));
}

static void emit_countdown(uint8_t **at, struct copy *copy)
{
    copy->countdown = *at;
    emit_cell(at, LOAD_LITERAL, X16, copy, CELL(alias_table));
    emit_add(at, X16, X16, counter_offset(copy->instruction->stub), true);
    emit_transfer(at, LOAD, 4, X17, X16, 0);
    emit_add(at, X17, X17, -1, false);
    emit_transfer(at, STORE, 4, X17, X16, 0);
    emit_extract(at, X17, X17, 31, 32);
    copy->to_gate[copy->gate_jumps++] = emit_branch(at, IF_NOT_ZERO);
}

/* Points x16 at the operand's marks in a plane. */
static void emit_plane(uint8_t **at, const struct copy *copy, uint64_t plane)
{
    emit_constant(at, X16, plane);
    emit_add_register(at, X16, copy->scratch, X16, WHOLE_REGISTER, 0);
}

/* Goes over the marks at x16: checks them if there are `jumps`, else sets them. */
static void emit_marks(uint8_t **at, const struct copy *copy, uint8_t **jumps, uint8_t *count)
{
    unsigned size = copy->instruction->size;
    unsigned width = size >= 8 ? 8 : size >= 4 ? 4 : size >= 2 ? 2 : 1;
    enum direction direction = !jumps ? STORE : width == 8 ? LOAD : LOAD_SIGNED;
    if (!jumps)
        emit(at, MOVE_INVERTED | X17);
    for (unsigned done = 0; done < size; done += width) {
        emit_transfer(at, direction, width, X17, X16, (unsigned)min(done, size - width));
        if (jumps) {
            emit_add(at, X17, X17, 1, false);
            jumps[(*count)++] = emit_branch(at, IF_NOT_ZERO);
        }
    }
}

static void emit_checks(uint8_t **at, struct copy *copy)
{
    bool writes = copy->instruction->writes;
    emit_cell(at, LOAD_LITERAL, X16, copy, CELL(alias_table));
    emit_extract(at, X17, copy->scratch, (unsigned)__builtin_ctzl(PAGE), ADDRESS_BITS);
    emit(at, LOAD_ELEMENT | X17 << 16 | X16 << 5 | X17);
    uint8_t *not_shared = emit_branch(at, IF_ZERO);
    emit_add_register(at, copy->scratch, copy->scratch, X17, WHOLE_REGISTER, 0);
    emit_plane(at, copy, writes ? WRITTEN_PLANE : SEEN_PLANE);
    emit_marks(at, copy, writes ? copy->to_first_write : copy->to_gate,
               writes ? &copy->first_write_jumps : &copy->gate_jumps);
    copy->checked = *at;
    aim_branches(&not_shared, 1, *at);
}

static void emit_stub(uint8_t **at, struct copy *copy)
{
    const struct instruction *instruction = copy->instruction;
    unsigned scratch = copy->scratch, base = instruction->base;
    emit_saves(at, copy);
    if (instruction->index == NO_REGISTER)
        emit_add(at, scratch, base, instruction->displacement, false);
    else
        emit_add_register(at, scratch, base, instruction->index, instruction->extension,
                          instruction->shift);
    emit_countdown(at, copy);
    emit_checks(at, copy);
    emit_cell(at, LOAD_LITERAL, X16, copy, CELL(x16));
    emit_cell(at, LOAD_LITERAL, X17, copy, CELL(x17));
    copy->access = *at;
    emit(at, instruction->direct | scratch << 5);
    if (instruction->step)
        emit_add(at, base, base, instruction->step, false);
    if (instruction->step_register != NO_REGISTER)
        emit_add_register(at, base, base, instruction->step_register, WHOLE_REGISTER, 0);
    if (copy->spills)
        emit_cell(at, LOAD_LITERAL, scratch, copy, CELL(spill));
}

/* A branch may not reach its target from here, so its opposite skips a jump that does. */
static uint32_t opposite_over_jump(uint32_t word)
{
    const uint32_t over_one = 2 << 5;
    bool is_on_flags = word >> 24 == 0x54, is_on_bit = word >> 25 & 1;
    uint32_t offset_field = is_on_bit ? IMM14 : IMM19;
    return ((word ^ (is_on_flags ? 1 : 1 << 24)) & ~offset_field) | over_one;
}

static void emit_plain(uint8_t **at, struct copy *copy)
{
    const struct instruction *instruction = copy->instruction;
    if (instruction->transfer == BRANCHES)
        emit(at, opposite_over_jump(instruction->word));
    if (instruction->transfer != GOES_ON) {
        emit_jump(at, 0);
        copy->branch = *at;
    } else if (instruction->is_relative) {
        emit_constant(at, instruction->word % REGISTERS, instruction->target);
    } else {
        emit(at, instruction->word);
    }
}

bool stub_can_copy(const struct instruction *instruction, const uint8_t *at)
{
    return instruction->transfer == GOES_ON ||
           (instruction->transfer != IMMOVABLE &&
            instruction->target - (uintptr_t)at + JUMP_REACH < 2 * JUMP_REACH);
}

bool stub_can_remember(const struct instruction *instruction)
{
    (void)instruction;
    return false;
}

struct copy stub_plan(struct instruction *const *nodes, size_t index)
{
    return (struct copy){.instruction = nodes[index]};
}

void stub_emit(uint8_t **at, struct copy *copy, uint32_t live, uint32_t busy)
{
    (void)busy;
    copy->start = *at;
    if (copy->instruction->is_diverted) {
        choose_scratch(copy, live);
        emit_stub(at, copy);
    } else {
        emit_plain(at, copy);
    }
}

/* x16 points at the marks for writes. */
static void emit_first_write(uint8_t **at, struct copy *copy)
{
    const struct instruction *instruction = copy->instruction;
    /* Both ends must be on pages that this segment has begun to track. */
    for (unsigned end = 0; end < 2 && !instruction->reads; end++) {
        emit_transfer(at, LOAD, 1, X17, X16, end * (instruction->size - 1U));
        copy->to_gate[copy->gate_jumps++] = emit_branch(at, IF_ZERO);
    }
    emit_plane(at, copy, SEEN_PLANE);
    emit_marks(at, copy, instruction->reads ? copy->to_gate : NULL, &copy->gate_jumps);
    emit_plane(at, copy, WRITTEN_PLANE);
    emit_marks(at, copy, NULL, NULL);
    emit_jump(at, (uintptr_t)copy->checked);
}

uint8_t *stub_emit_rest(uint8_t **at, struct copy *copy)
{
    if (!copy->access)
        return NULL;
    if (copy->first_write_jumps) {
        aim_branches(copy->to_first_write, copy->first_write_jumps, *at);
        emit_first_write(at, copy);
    }
    aim_branches(copy->to_gate, copy->gate_jumps, *at);
    if (copy->spills)
        emit_cell(at, LOAD_LITERAL, copy->scratch, copy, CELL(spill));
    emit_cell(at, ADDRESS_OF, X16, copy, 0);
    emit_constant(at, X17, (uint64_t)copy->instruction->stub);
    emit_transfer(at, STORE, 8, X17, X16, CELL(event));
    emit_transfer(at, LOAD, 8, X17, X16, CELL(gate));
    emit(at, JUMP_TO_REGISTER | X17 << 5);
    copy->instruction->scratch = copy->scratch;
    return copy->checked;
}

/* An instruction has only one form. */
void stub_adapt(struct instruction *instruction, const struct context *context, uintptr_t address)
{
    (void)instruction;
    (void)context;
    (void)address;
}

void stub_undo(const struct instruction *instruction, uint8_t spilled, struct context *context)
{
    const struct cells *cells = cells_for(instruction);
    if (spilled != NO_REGISTER)
        context->registers[spilled] = cells->spill;
    if (instruction->loads_base)
        context->registers[instruction->base] = cells->base;
}

void stub_toggle_countdown(uint8_t *countdown, uint8_t set_aside[COUNTDOWN_LENGTH], bool on)
{
    const uint32_t skip = encode_jump(0, (uintptr_t)COUNTDOWN_WORDS * INSTRUCTION_LENGTH);
    if (!on)
        memcpy(set_aside, countdown, COUNTDOWN_LENGTH);
    memcpy(countdown, on ? (const void *)set_aside : &skip, COUNTDOWN_LENGTH);
    text_publish(countdown, countdown + COUNTDOWN_LENGTH);
}
