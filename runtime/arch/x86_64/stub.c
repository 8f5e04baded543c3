/*
 * stub.c - machine code for stubs.
 *
 * With T as the scratch register, a stub for a memory operand is:
 *
 *         dec   counter            ; js gate: both become no-ops in a settled fragment
 *         lea   operand, T
 *         shr   $12, T
 *         mov   %gs:(,T,8), T      ; the distance to the alias, or 0
 *         test  T, T
 *         lea   operand + T, T     ; je 1f: the page is not shared
 *         cmp   $-1, PLANE(T)      ; jne gate, or to mark a first write
 *     1:  op    (T)
 *
 * A page that is not shared has no marks, so an access that runs over into one
 * always reaches the gate. T and the flags are saved only if they are live.
 *
 * A stub with a memo has those checks out of line, and begins instead with:
 *
 *         lea   operand, T
 *         sub   start, T
 *         cmp   length, T          ; jae to the next range
 *         add   to, T
 */
#include <string.h>

#include "code/memo.h"
#include "code/patch.h"
#include "code/stub.h"
#include "encode.h"

static int spill_cell(unsigned reg)
{
    return CELL_SPILLS + (int)(reg * sizeof(uintptr_t));
}

static void emit_save_flags(uint8_t **at)
{
    emit_cell(at, true, OP_STORE, RAX, CELL_RAX);
    BYTES(at, 0x9f, 0x0f, 0x90, 0xc0); /* lahf; seto %al */
    emit_cell(at, false, OP_STORE, RAX, CELL_FLAGS);
    emit_cell(at, true, OP_LOAD, RAX, CELL_RAX);
}

/* %rax is never the scratch register, so its cell still holds it. */
static void emit_restore_flags(uint8_t **at, const struct copy *copy)
{
    if (copy->comparison)
        emit(at, copy->comparison->bytes, copy->comparison->length);
    if (!copy->saves_flags)
        return;
    emit_cell(at, false, OP_LOAD, RAX, CELL_FLAGS);
    BYTES(at, 0x04, 0x7f, 0x9e); /* add $0x7f, %al; sahf */
    emit_cell(at, true, OP_LOAD, RAX, CELL_RAX);
}

/* Compares `width` marks with MARKED, or sets them. */
static void emit_marks(uint8_t **at, bool set, unsigned scratch, int32_t offset, unsigned width)
{
    if (width == 2)
        BYTES(at, 0x66);
    uint8_t opcode = set ? (width == 1 ? 0xc6 : 0xc7) : (width == 1 ? 0x80 : 0x83);
    BYTES(at, rex(width == 8, 0, 0, scratch), opcode, modrm(2, set ? 0 : 7, scratch));
    emit32(at, offset);
    emit(at, (const uint8_t[]){MARKED, MARKED, MARKED, MARKED}, set ? min(width, 4) : 1);
}

/* Goes over the operand's marks in `plane`: checks them if there are `jumps`, else sets them. */
static void emit_plane(uint8_t **at, const struct copy *copy, int32_t plane, uint8_t **jumps,
                       uint8_t *count)
{
    unsigned size = copy->instruction->size;
    unsigned width = size >= 8 ? 8 : size >= 4 ? 4 : size >= 2 ? 2 : 1;
    for (unsigned done = 0; done < size; done += width) {
        emit_marks(at, !jumps, copy->scratch, plane + (int32_t)min(done, size - width), width);
        if (jumps)
            jumps[(*count)++] = emit_branch(at, IF_NOT_EQUAL);
    }
}

/* The call of the next instruction keeps the processor's return predictor in step. */
static void emit_push_return(uint8_t **at, struct copy *copy)
{
    uintptr_t address = instruction_end(copy->instruction);
    copy->push = *at;
    BYTES(at, 0xe8, 0, 0, 0, 0, 0xc7, 0x04, 0x24);
    emit32(at, (int32_t)address);
    BYTES(at, 0xc7, 0x44, 0x24, 4);
    emit32(at, (int32_t)(address >> 32));
}

/* Ends an indirect call or jump, whose target is in its cell. */
static void emit_indirect(uint8_t **at, struct copy *copy)
{
    if (copy->instruction->transfer == CALLS_INDIRECTLY)
        emit_push_return(at, copy);
    emit_jump_through(at, CELL_TARGET);
}

static void choose_scratch(struct copy *copy, uint32_t live, uint32_t busy)
{
    /* The others need a longer encoding, or serve for the flags. */
    uint32_t usable = LIVE_REGISTERS & ~(1U << RAX | 1U << RSP | 1U << RBP | 1U << R12 | 1U << R13);
    if (copy->instruction->uses_high_byte)
        usable &= 0xff;
    if (copy->comparison)
        usable &= ~copy->comparison->uses;
    uint32_t dead = usable & ~live, spare = usable & ~(uint32_t)copy->instruction->data_registers;
    uint32_t choices = dead ? dead : spare & ~busy ? spare & ~busy : spare;
    copy->scratch = (uint8_t)(31 - __builtin_clz(choices));
    copy->spills = !dead;
    copy->is_spare = !(busy >> copy->scratch & 1);
    copy->saves_flags = live & LIVE_FLAGS && !copy->comparison;
}

/* Leaves the address to use in the scratch register, and sets the zero flag if it is no alias. */
static void emit_translation(uint8_t **at, const struct instruction *instruction, unsigned scratch)
{
    bool is_plain = !instruction->is_relative && !instruction->in_fs &&
                    instruction->base != scratch && instruction->index != scratch;
    emit_address(at, scratch, instruction);
    if (instruction->in_fs)
        emit_cell(at, true, OP_ADD, scratch, CELL_FS_BASE);
    if (!is_plain)
        emit_cell(at, true, OP_STORE, scratch, CELL_ADDRESS);
    BYTES(at, rex(true, 0, 0, scratch), 0xc1, modrm(3, 5, scratch), 12);
    BYTES(at, GS, rex(true, scratch, scratch, 0), OP_LOAD, modrm(0, scratch, 4),
          modrm(3, scratch, 5), 0, 0, 0, 0);
    if (!is_plain) {
        emit_cell(at, true, OP_ADD, scratch, CELL_ADDRESS);
        emit_cell(at, true, OP_CMP, scratch, CELL_ADDRESS);
        return;
    }
    BYTES(at, rex(true, scratch, 0, scratch), OP_TEST, modrm(3, scratch, scratch));
    if (instruction->index == NO_REGISTER && instruction->base != NO_REGISTER) {
        emit_lea(at, scratch, instruction->base, scratch, 1, instruction->displacement);
        return;
    }
    if (instruction->base != NO_REGISTER)
        emit_lea(at, scratch, instruction->base, scratch, 1, 0);
    emit_lea(at, scratch, scratch, instruction->index, instruction->scale,
             instruction->displacement);
}

static void emit_checks(uint8_t **at, struct copy *copy)
{
    const struct instruction *instruction = copy->instruction;
    copy->countdown = *at;
    emit_cell(at, false, 0xff, 1, counter_offset(instruction->stub));
    copy->to_gate[copy->gate_jumps++] = emit_branch(at, IF_SIGN);
    emit_translation(at, instruction, copy->scratch);
    uint8_t *not_shared = emit_branch(at, IF_EQUAL);
    if (instruction->writes && instruction->form == FORM_OPERAND)
        emit_plane(at, copy, WRITTEN_PLANE, copy->to_first_write, &copy->first_write_jumps);
    else
        emit_plane(at, copy, instruction->writes ? WRITTEN_PLANE : SEEN_PLANE, copy->to_gate,
                   &copy->gate_jumps);
    copy->checked = *at;
    aim(not_shared, (uintptr_t)*at);
}

#define MEMO_CELL(copy, index, field)                                                              \
    (memo_offset((copy)->instruction->profile.memo) +                                              \
     (int)((index) * sizeof(struct memo_range) + offsetof(struct memo_range, field)))

/* Translates the address in the scratch register, or jumps from where this returns. */
static uint8_t *emit_memo_range(uint8_t **at, const struct copy *copy, size_t index)
{
    emit_cell(at, true, OP_SUB, copy->scratch, MEMO_CELL(copy, index, start));
    emit_cell(at, true, OP_CMP, copy->scratch, MEMO_CELL(copy, index, length));
    uint8_t *missed = emit_branch(at, IF_NOT_BELOW);
    emit_cell(at, true, OP_ADD, copy->scratch, MEMO_CELL(copy, index, to));
    return missed;
}

/* Tries the memo's other ranges, and then the usual checks, which never stop counting. */
static void emit_memo_misses(uint8_t **at, struct copy *copy)
{
    uint8_t *missed = copy->to_miss, *checked = copy->checked;
    for (size_t i = 1; i < MEMO_RANGES; i++) {
        aim(missed, (uintptr_t)*at);
        emit_cell(at, true, OP_ADD, copy->scratch, MEMO_CELL(copy, i - 1, start));
        missed = emit_memo_range(at, copy, i);
        emit_jump(at, (uintptr_t)checked);
    }
    aim(missed, (uintptr_t)*at);
    if (copy->spills)
        emit_cell(at, true, OP_LOAD, copy->scratch, spill_cell(copy->scratch));
    emit_checks(at, copy);
    emit_jump(at, (uintptr_t)checked);
    copy->countdown = NULL;
}

static void emit_operand_stub(uint8_t **at, struct copy *copy)
{
    const struct instruction *instruction = copy->instruction;
    unsigned scratch = copy->scratch;
    if (copy->saves_flags)
        emit_save_flags(at);
    /* Storing what was just loaded would chain all runs together through memory. */
    if (copy->spills) {
        emit_cell(at, true, copy->is_spare ? OP_CMP : OP_STORE, scratch, spill_cell(scratch));
        copy->to_spill = copy->is_spare ? emit_branch(at, IF_NOT_EQUAL) : NULL;
    }
    if (instruction->profile.uses_memo) {
        emit_address(at, scratch, instruction);
        copy->to_miss = emit_memo_range(at, copy, 0);
        copy->checked = *at;
    } else {
        emit_checks(at, copy);
    }
    emit_restore_flags(at, copy);
    copy->access = *at;
    if (instruction->transfer == GOES_ON) {
        emit_rewritten(at, instruction, scratch);
    } else {
        BYTES(at, rex(true, scratch, 0, scratch), OP_LOAD, modrm(0, scratch, scratch));
        emit_cell(at, true, OP_STORE, scratch, CELL_TARGET);
    }
    if (copy->spills)
        emit_cell(at, true, OP_LOAD, scratch, spill_cell(scratch));
    if (instruction->transfer != GOES_ON)
        emit_indirect(at, copy);
}

static void emit_enter_gate(uint8_t **at, const struct instruction *instruction)
{
    emit_cell(at, false, 0xc7, 0, CELL_EVENT);
    emit32(at, instruction->stub);
    emit_jump_through(at, CELL_GATE);
}

static void emit_plain(uint8_t **at, struct copy *copy)
{
    const struct instruction *instruction = copy->instruction;
    switch (instruction->transfer) {
    case BRANCHES:
        copy->branch = emit_branch(at, instruction->condition);
        break;
    case JUMPS:
        emit_jump(at, 0);
        copy->branch = *at;
        break;
    case CALLS:
        emit_push_return(at, copy);
        emit_jump(at, instruction->target);
        break;
    case CALLS_INDIRECTLY:
        emit_cell(at, true, OP_STORE, instruction->reg, CELL_TARGET);
        emit_indirect(at, copy);
        break;
    default:
        emit(at, instruction->bytes, instruction->length);
        if (instruction->is_relative) {
            size_t after = instruction->length - instruction->operand_end;
            aim(*at - after, instruction->target - after);
        }
    }
}

bool stub_can_copy(const struct instruction *instruction, const uint8_t *at)
{
    const uintptr_t reach = 2 * GIB - 64 * MIB;
    return instruction->transfer != IMMOVABLE &&
           (!instruction->target || instruction->target - (uintptr_t)at + reach < 2 * reach);
}

bool stub_can_remember(const struct instruction *instruction)
{
    return instruction->form == FORM_OPERAND && !instruction->in_fs;
}

/*
 * Compilers put moves between a comparison and its use. Returns the comparison
 * whose flags are live across node `last`, if its stub can simply repeat it.
 */
static struct instruction *find_comparison(struct instruction *const *nodes, size_t last)
{
    const struct instruction *stub = nodes[last];
    uint32_t touched = 0;
    if (!stub->is_diverted || !is_rewritten(stub) || !(stub->live & LIVE_FLAGS) ||
        stub->uses_high_byte)
        return NULL;
    for (size_t i = last; i && !nodes[i]->is_entered; i--) {
        struct instruction *before = nodes[i - 1];
        if (instruction_end(before) != nodes[i]->address || before->transfer != GOES_ON ||
            before->is_diverted)
            return NULL;
        if (before->changes_flags) {
            if (!before->only_compares || before->uses & touched)
                return NULL;
            for (; i <= last; i++)
                nodes[i]->is_shadowed = true;
            return before;
        }
        touched |= before->data_registers;
    }
    return NULL;
}

struct copy stub_plan(struct instruction *const *nodes, size_t index)
{
    struct instruction *comparison = find_comparison(nodes, index);
    if (comparison && text_patch_over(nodes[index]->address))
        text_patch(comparison);
    return (struct copy){.instruction = nodes[index], .comparison = comparison};
}

void stub_emit(uint8_t **at, struct copy *copy, uint32_t live, uint32_t busy)
{
    const struct instruction *instruction = copy->instruction;
    copy->start = *at;
    if (instruction->is_diverted && is_rewritten(instruction)) {
        choose_scratch(copy, live, busy);
        emit_operand_stub(at, copy);
    } else if (instruction->is_diverted) {
        emit_enter_gate(at, instruction);
    } else {
        emit_plain(at, copy);
    }
}

static void aim_all(uint8_t *const *ends, size_t count, const uint8_t *target)
{
    for (size_t i = 0; i < count; i++)
        aim(ends[i], (uintptr_t)target);
}

uint8_t *stub_emit_rest(uint8_t **at, struct copy *copy)
{
    const struct instruction *instruction = copy->instruction;
    unsigned scratch = copy->scratch;
    if (!copy->access)
        return NULL;
    if (copy->to_miss)
        emit_memo_misses(at, copy);
    if (copy->to_spill) {
        aim(copy->to_spill, (uintptr_t)*at);
        emit_cell(at, true, OP_STORE, scratch, spill_cell(scratch));
        emit_jump(at, (uintptr_t)copy->to_spill);
    }
    if (copy->first_write_jumps) {
        aim_all(copy->to_first_write, copy->first_write_jumps, *at);
        if (instruction->reads) {
            emit_plane(at, copy, SEEN_PLANE, copy->to_gate, &copy->gate_jumps);
        } else {
            /* Both ends must be on pages that this segment has begun to track. */
            for (int end = 0; end < 2; end++) {
                BYTES(at, rex(false, 0, 0, scratch), 0x80, modrm(2, 7, scratch));
                emit32(at, WRITTEN_PLANE + end * (instruction->size - 1));
                BYTES(at, 0);
                copy->to_gate[copy->gate_jumps++] = emit_branch(at, IF_EQUAL);
            }
            emit_plane(at, copy, SEEN_PLANE, NULL, NULL);
        }
        emit_plane(at, copy, WRITTEN_PLANE, NULL, NULL);
        emit_jump(at, (uintptr_t)copy->checked);
    }

    aim_all(copy->to_gate, copy->gate_jumps, *at);
    emit_restore_flags(at, copy);
    if (copy->spills)
        emit_cell(at, true, OP_LOAD, scratch, spill_cell(scratch));
    emit_enter_gate(at, instruction);

    uint8_t *approved = *at;
    emit_cell(at, true, OP_STORE, scratch, spill_cell(scratch));
    emit_cell(at, true, OP_LOAD, scratch, CELL_ADDRESS);
    emit_jump(at, (uintptr_t)copy->access);
    return approved;
}

void stub_toggle_countdown(uint8_t *countdown, uint8_t set_aside[COUNTDOWN_LENGTH], bool on)
{
    /* As long as the two instructions that they replace. */
    static const uint8_t no_ops[COUNTDOWN_LENGTH] = {0x66, 0x0f, 0x1f, 0x84, 0,    0, 0, 0,
                                                     0,    0x66, 0x0f, 0x1f, 0x44, 0, 0};
    if (!on)
        memcpy(set_aside, countdown, COUNTDOWN_LENGTH);
    memcpy(countdown, on ? set_aside : no_ops, COUNTDOWN_LENGTH);
}

void stub_adapt(struct instruction *instruction, const struct context *context, uintptr_t address)
{
    /* A stub can redirect a call's operand, but not its push. */
    if (is_call(instruction) && is_rewritten(instruction) &&
        context_sp(context) - address <= sizeof(uintptr_t)) {
        instruction->form = FORM_CALL;
        instruction->is_diverted = false;
    }
}

void stub_undo(const struct instruction *instruction, uint8_t spilled, struct context *context)
{
    (void)instruction;
    if (spilled != NO_REGISTER)
        context->registers[spilled] = *cell(spill_cell(spilled));
}
