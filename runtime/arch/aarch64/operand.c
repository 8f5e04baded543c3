/*
 * operand.c - works out what an instruction accesses, and sends it on into its stub.
 */
#include "code/text.h"
#include "gate.h"

/* Loads and stores ignore the top byte of an address. */
#define TAG (UINT64_C(0xff) << 56)

static uintptr_t operand_address(const struct instruction *instruction,
                                 const struct context *context)
{
    enum { UNSIGNED_WORD = 2, SIGNED_WORD = 6 };
    uint64_t index = instruction->index < ZERO ? context->registers[instruction->index] : 0;
    if (instruction->extension == UNSIGNED_WORD)
        index = (uint32_t)index;
    else if (instruction->extension == SIGNED_WORD)
        index = (uint64_t)(int64_t)(int32_t)index;
    return context->registers[instruction->base] + (uintptr_t)(intptr_t)instruction->displacement +
           (index << instruction->shift);
}

bool code_loads_unused_half(struct instruction *instruction)
{
    (void)instruction;
    return false;
}

bool code_holds_half(const struct instruction *load, const struct context *context,
                     const void *half)
{
    (void)load;
    (void)context;
    (void)half;
    return true;
}

bool code_access(const struct instruction *instruction, const struct context *context,
                 struct access *access)
{
    *access = (struct access){operand_address(instruction, context) & ~TAG,
                              ~UINT64_C(0) >> (64 - instruction->size), instruction->reads,
                              .writes = instruction->writes};
    return true;
}

/* Leaves things as the stub's own checks would have. */
void code_proceed(const struct instruction *instruction, struct context *context, uintptr_t address)
{
    struct cells *cells = cells_for(instruction);
    uint64_t *registers = context->registers;
    cells->x16 = registers[X16];
    cells->x17 = registers[X17];
    cells->base = registers[instruction->base];
    cells->spill = registers[instruction->scratch];
    registers[instruction->scratch] = address;
    context->pc = gate_proceeds_at = instruction->approved;
}

bool code_skip(struct context *context)
{
    const struct instruction *instruction = text_fetch(context->pc);
    if (!instruction || !instruction->has_operand)
        return false;
    for (unsigned number = 0; number < ZERO; number++)
        if (instruction->kills >> number & 1)
            context->registers[number] = 0;
    context->pc = instruction_end(instruction);
    return true;
}

/* Every instruction that has a form is redirected, so code_access() leaves none to emulate. */

struct range code_emulation_source(const struct instruction *instruction,
                                   const struct context *context)
{
    (void)instruction;
    (void)context;
    return (struct range){0, 0};
}

uintptr_t code_emulation_target(const struct instruction *instruction,
                                const struct context *context)
{
    (void)instruction;
    (void)context;
    return 0;
}

bool code_emulate(struct instruction *instruction, struct context *context,
                  const struct memory *memory)
{
    (void)instruction;
    (void)context;
    (void)memory;
    return false;
}
