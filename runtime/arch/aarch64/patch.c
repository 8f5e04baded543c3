/*
 * patch.c - patches over the program's instructions.
 *
 * A patch is one jump, straight to the copy, and covers nothing else. A window
 * is a page of cells and then fragments, all within a literal load of the cells.
 */
#include "code/patch.h"

#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "code/stub.h"
#include "gate.h"

enum { WINDOW_SIZE = 1 << 20 };

static bool reserve_at(uintptr_t start, struct range code, struct window *window)
{
    *window = (struct window){.code = code, .room = {start, start + WINDOW_SIZE}};
    return os_map_at(start, WINDOW_SIZE, PROT_NONE);
}

/* The program's name is at the top of the stack, and the kernel keeps a gap below its limit. */
static uintptr_t lowest_stack(void)
{
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    OS(prlimit64, 0, RLIMIT_STACK, NULL, &limit);
    return excess(getauxval(AT_EXECFN) - 2 * MIB, limit.rlim_cur);
}

/* Large mappings take the room below libraries, but leave that between them and the stack. */
bool code_reserve(struct range code, struct window *window)
{
    for (uintptr_t end = round_down(code.start, WINDOW_SIZE);
         end > WINDOW_SIZE && code.end - end < JUMP_REACH; end -= WINDOW_SIZE)
        if (reserve_at(end - WINDOW_SIZE, code, window))
            return true;
    uintptr_t limit = min(code.start + JUMP_REACH, lowest_stack());
    for (uintptr_t at = round_up(code.end, WINDOW_SIZE); at + WINDOW_SIZE <= limit;
         at += WINDOW_SIZE)
        if (reserve_at(at, code, window))
            return true;
    return false;
}

/* Each window has its own cells, so there is nothing to do before one is opened. */
bool patch_start(void)
{
    return true;
}

uint8_t *patch_open(const struct window *window)
{
    *(struct cells *)window->room.start = (struct cells){.vector_length = processor_vector_length(),
                                                         .gate = (uintptr_t)stub_gate,
                                                         .alias_table = (uintptr_t)cell_base,
                                                         .thread_pointer = arch_thread_pointer()};
    return (uint8_t *)(window->room.start + PAGE);
}

/* Linkers put constants on the same pages as code, so those must stay readable. */
int patch_protection(uintptr_t page)
{
    (void)page;
    return PROT_READ | PROT_EXEC;
}

bool code_copy_concealed(void *to, uintptr_t page)
{
    (void)to;
    (void)page;
    return false;
}

bool code_reveal(uintptr_t address)
{
    (void)address;
    return false;
}

struct cells *cells_for(const struct instruction *instruction)
{
    return (struct cells *)text_module(instruction->address)->window.room.start;
}

bool patch_decode(const struct module *module, uintptr_t address, struct instruction *to)
{
    (void)module;
    if (address % INSTRUCTION_LENGTH)
        return false;
    decode(*(const uint32_t *)address, address, to);
    return true;
}

/* The gate has saved every register, so decoding needs no preparation. */
void text_begin_decoding(void)
{
}

void text_end_decoding(void)
{
}

struct instruction *text_patch_over(uintptr_t address)
{
    struct instruction *instruction = *text_slot(address);
    return instruction && instruction->is_patched ? instruction : NULL;
}

/* Only what has run is certainly on a page that may. The jump is written with the entry. */
void text_patch(struct instruction *instruction)
{
    instruction->is_patched |= instruction->is_diverted;
}

void text_unpatch(struct instruction *instruction)
{
    if (instruction->is_patched &&
        !text_overwrite(instruction->address, &instruction->word, INSTRUCTION_LENGTH))
        OS(exit_group, 1);
    instruction->is_patched = false;
}

void text_set_entry(struct instruction *instruction, uintptr_t entry)
{
    uint32_t jump = encode_jump(instruction->address, entry);
    instruction->entry = entry;
    if (instruction->is_patched && !text_overwrite(instruction->address, &jump, sizeof jump))
        OS(exit_group, 1);
}
