/*
 * context.c - reads and edits saved registers, by the Arm procedure call standard.
 */
#include <elf.h>
#include <errno.h>
#include <string.h>

#include "gate.h"

#define KNOWN_TO_GATES(type, field, offset)                                                        \
    _Static_assert(offsetof(struct type, field) == (offset), "the gates know this offset")
KNOWN_TO_GATES(context, pc, CONTEXT_PC);
KNOWN_TO_GATES(context, flags, CONTEXT_FLAGS);
KNOWN_TO_GATES(context, fpsr, CONTEXT_FPSR);
KNOWN_TO_GATES(context, fpcr, CONTEXT_FPCR);
KNOWN_TO_GATES(context, vector_length, CONTEXT_VECTOR_LENGTH);
KNOWN_TO_GATES(context, vectors, CONTEXT_VECTORS);
KNOWN_TO_GATES(context, scalable, CONTEXT_SCALABLE);
KNOWN_TO_GATES(cells, event, CELLS_EVENT);
KNOWN_TO_GATES(cells, vector_length, CELLS_VECTOR_LENGTH);
_Static_assert(sizeof(struct context) == CONTEXT_SIZE && sizeof(struct cells) == CELLS_SIZE,
               "the gates know these sizes");

enum { SYSCALL_LENGTH = 4, FIRST_PRESERVED_VECTOR = 8 };

struct range arch_quick_stack;

static void (*loaders_binder)(uintptr_t module, size_t offset);

static void bind_by_index(uintptr_t module, size_t index)
{
    loaders_binder(module, index * sizeof(Elf64_Rela));
}

/* glibc does not export it. Its caller ends the sum for the second argument with a shift. */
arch_binder *arch_find_binder(const uintptr_t *call_table)
{
    enum { CALLER_LENGTH = 32 };
    const uint32_t subtract = 0xd1030021, shift = 0xd343fc21, call = 0x25;
    const uint32_t *code = (const uint32_t *)call_table[2];
    for (size_t i = 2; code && i < CALLER_LENGTH; i++)
        if (code[i - 2] == subtract && code[i - 1] == shift && code[i] >> 26 == call) {
            loaders_binder = (arch_binder *)(uintptr_t)(code + i + ((int32_t)(code[i] << 6) >> 6));
            return bind_by_index;
        }
    return NULL;
}

/* Such code pushes x16 and the return address. */
bool arch_leads_to_binder(uintptr_t code)
{
    const uint32_t landing = 0xd503245f, push = 0xa9bf7bf0, *at = (const uint32_t *)code;
    return at[*at == landing] == push;
}

uintptr_t arch_hook_address(unsigned hook)
{
    return (uintptr_t)hook_thunks + (uintptr_t)hook * HOOK_SIZE;
}

uintptr_t context_argument(const struct context *context, unsigned index)
{
    return context->registers[index];
}

bool context_get_return(const struct context *context, uintptr_t *address, memory_reader *read)
{
    (void)read;
    *address = context->registers[LR];
    return true;
}

bool context_set_return(struct context *context, uintptr_t address, memory_writer *write)
{
    (void)write;
    context->registers[LR] = address;
    return true;
}

uintptr_t context_caller_sp(const struct context *context)
{
    return context->registers[SP];
}

void context_return(struct context *context, uintptr_t address)
{
    context->pc = address;
}

void context_set_result(struct context *context, uintptr_t result)
{
    context->registers[X0] = result;
}

void context_system_call(const struct context *context, long *number, uintptr_t arguments[6])
{
    *number = (int)context->registers[X8];
    memcpy(arguments, context->registers, 6 * sizeof *arguments);
}

void context_pass_system_call(struct context *context, long result)
{
    context->pc += SYSCALL_LENGTH;
    context->registers[X0] = (uint64_t)result;
    context->vector_length = 0; /* the kernel keeps nothing that is SVE's alone */
}

bool context_undo_system_call(struct context *context, const siginfo_t *info)
{
    /* The kernel takes a first argument that looks like a request to restart for one. */
    if (info->si_arch != ARCH_AUDIT || (uintptr_t)info->si_call_addr != context->pc ||
        context->registers[X0] == (uint64_t)-EINTR)
        return false;
    context->pc -= SYSCALL_LENGTH;
    return true;
}

void context_entry(const struct context *context, struct entry *entry)
{
    *entry = (struct entry){.pc = context->pc,
                            .sp = context->registers[SP],
                            .result = context->registers[X0],
                            .fpsr = context->fpsr,
                            .fpcr = context->fpcr};
    memcpy(entry->preserved, &context->registers[X19], sizeof entry->preserved);
    for (size_t i = 0; i < COUNT_OF(entry->preserved_vectors); i++)
        entry->preserved_vectors[i] = context->vectors[FIRST_PRESERVED_VECTOR + i][0];
    processor_describe(entry);
}

bool entries_agree_on_place(const struct entry *a, const struct entry *b)
{
    return a->pc == b->pc && a->sp == b->sp && a->preserved[FP - X19] == b->preserved[FP - X19];
}

void context_dwarf_registers(const struct context *context, uint64_t to[DWARF_REGISTERS])
{
    memcpy(to, context->registers, sizeof context->registers);
}

size_t context_size(const struct context *context)
{
    return context->vector_length ? sizeof *context : CALL_CONTEXT_SIZE;
}

void context_complete(struct context *context, bool at_call)
{
    if (at_call)
        context->vector_length = 0;
}

/* The gate loads every register as it is left, so nothing has to be loaded beforehand. */
void context_install(const struct context *context)
{
    (void)context;
}
