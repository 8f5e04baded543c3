/*
 * emulate.c - works out what instructions access, and performs those that no
 * stub can redirect: stack and string instructions.
 */
#include <string.h>

#include "code/text.h"

enum { WORD = 8, DIRECTION_FLAG = 0x400, STRING_CHUNK = 16 * 4096 };

uintptr_t operand_address(const struct instruction *instruction, const struct context *context)
{
    uintptr_t address = instruction->is_relative ? instruction->target
                                                 : (uintptr_t)(intptr_t)instruction->displacement;
    if (instruction->base != NO_REGISTER)
        address += context->registers[instruction->base];
    if (instruction->index != NO_REGISTER)
        address += context->registers[instruction->index] * instruction->scale;
    return instruction->in_fs ? address + *cell(CELL_FS_BASE) : address;
}

/* The runtime leaves mask registers alone, so they are still the program's. */
static uint64_t read_mask(unsigned number, bool wide)
{
    uint64_t value = 0;
#define CASE(n)                                                                                    \
    case n:                                                                                        \
        if (wide)                                                                                  \
            __asm__ volatile("kmovq %%k" #n ", %0" : "=r"(value));                                 \
        else                                                                                       \
            __asm__ volatile("kmovw %%k" #n ", %k0" : "=r"(value));                                \
        break
    switch (number) {
        CASE(1);
        CASE(2);
        CASE(3);
        CASE(4);
        CASE(5);
        CASE(6);
        CASE(7);
    default:
        break;
    }
#undef CASE
    return value;
}

bool code_access(const struct instruction *instruction, const struct context *context,
                 struct access *access)
{
    if (!is_rewritten(instruction))
        return false;
    *access = (struct access){operand_address(instruction, context),
                              ~UINT64_C(0) >> (64 - instruction->size), instruction->reads,
                              .writes = instruction->writes};
    if (instruction->form == FORM_MASKED) {
        unsigned width = instruction->element_size, count = instruction->size / width;
        uint64_t mask = read_mask(instruction->mask, count > 16);
        access->bytes = 0;
        access->checked = instruction->size;
        for (unsigned i = 0; i < count; i++)
            if (mask >> i & 1)
                access->bytes |= ((UINT64_C(1) << width) - 1) << i * width;
    }
    return true;
}

void code_proceed(const struct instruction *instruction, struct context *context, uintptr_t address)
{
    *cell(CELL_ADDRESS) = address;
    context->pc = instruction->approved;
}

/* How many bytes the next part of a string instruction moves. Long ones end on a page boundary. */
static size_t string_bytes(const struct instruction *instruction, const struct context *context)
{
    const uint64_t *r = context->registers;
    size_t size = instruction->size, most = STRING_CHUNK - r[RDI] % PAGE;
    if (instruction->form == FORM_COPY && r[RDI] > r[RSI])
        most = min(most, r[RDI] - r[RSI]); /* it may read what it has just written */
    size_t count = context->flags & DIRECTION_FLAG ? 1 : max(most / size, 1);
    return size * (instruction->repeats ? min(count, r[RCX]) : 1);
}

struct range code_emulation_source(const struct instruction *instruction,
                                   const struct context *context)
{
    const uint64_t *r = context->registers;
    if (instruction->form == FORM_COPY)
        return (struct range){r[RSI], r[RSI] + string_bytes(instruction, context)};
    uintptr_t start = instruction->has_operand          ? operand_address(instruction, context)
                      : instruction->form == FORM_LEAVE ? r[RBP]
                      : instruction->form == FORM_POP || instruction->form == FORM_RETURN ? r[RSP]
                                                                                          : 0;
    return (struct range){start, start ? start + WORD : 0};
}

uintptr_t code_emulation_target(const struct instruction *instruction,
                                const struct context *context)
{
    if (instruction->form == FORM_COPY || instruction->form == FORM_FILL)
        return context->registers[RDI];
    return instruction->form == FORM_PUSH || instruction->form == FORM_CALL
               ? context->registers[RSP] - WORD
               : 0;
}

static bool emulate_string(const struct instruction *instruction, struct context *context,
                           const struct memory *memory)
{
    static unsigned char buffer[STRING_CHUNK];
    uint64_t *r = context->registers;
    size_t bytes = string_bytes(instruction, context), size = instruction->size;
    if (instruction->form == FORM_COPY) {
        if (!memory->read(buffer, r[RSI], bytes))
            return false;
    } else {
        memcpy(buffer, &r[RAX], size);
        for (size_t done = size; done < bytes; done *= 2)
            memcpy(buffer + done, buffer, min(done, bytes - done));
    }
    if (!memory->write(r[RDI], buffer, bytes))
        return false;
    uint64_t step = context->flags & DIRECTION_FLAG ? -bytes : bytes;
    r[RDI] += step;
    if (instruction->form == FORM_COPY)
        r[RSI] += step;
    if (instruction->repeats)
        r[RCX] -= bytes / size;
    context->pc =
        instruction->repeats && r[RCX] ? instruction->address : instruction_end(instruction);
    return true;
}

static bool emulate(const struct instruction *instruction, struct context *context,
                    const struct memory *memory)
{
    if (instruction->form == FORM_COPY || instruction->form == FORM_FILL)
        return emulate_string(instruction, context, memory);

    uint64_t *r = context->registers, next = instruction_end(instruction);
    uint64_t value = instruction->transfer == CALLS    ? instruction->target
                     : instruction->reg != NO_REGISTER ? r[instruction->reg]
                                                       : (uint64_t)(int64_t)instruction->immediate;
    struct range source = code_emulation_source(instruction, context);
    if ((source.end || instruction->has_operand) && !memory->read(&value, source.start, WORD))
        return false;
    bool calls = instruction->transfer == CALLS || instruction->transfer == CALLS_INDIRECTLY;
    if (calls || instruction->form == FORM_PUSH) {
        if (!memory->write(r[RSP] - WORD, calls ? &next : &value, WORD))
            return false;
        r[RSP] -= WORD;
    } else {
        r[RSP] = source.end;
        if (instruction->form != FORM_RETURN)
            r[instruction->form == FORM_LEAVE ? RBP : instruction->reg] = value;
    }
    context->pc = instruction->transfer == GOES_ON ? next : value;
    return true;
}

bool code_emulate(struct instruction *instruction, struct context *context,
                  const struct memory *memory)
{
    if (!emulate(instruction, context, memory))
        return false;
    text_bypass(context);
    return true;
}

bool code_skip(struct context *context)
{
    const struct instruction *instruction = text_fetch(context->pc);
    if (!instruction || instruction->transfer != GOES_ON || instruction->kills & 1U << RSP)
        return false;
    if (instruction->reg != NO_REGISTER && instruction->kills >> instruction->reg & 1)
        context->registers[instruction->reg] = 0;
    context->pc = instruction_end(instruction);
    return true;
}
