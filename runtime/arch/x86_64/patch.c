/*
 * patch.c - patches over the program's instructions.
 *
 * A patch is a five-byte jump, which may cover the instructions that follow.
 * All patches in a module jump by the same offset, to a second jump in the
 * module's window. Each byte of that offset is an instruction that traps, so a
 * branch into the middle of a patch is caught and sent to a copy.
 */
#include "code/patch.h"

#include <asm/prctl.h>
#include <string.h>
#include <sys/mman.h>

#include "code/stub.h"
#include "conceal.h"
#include "gate.h"

enum { FRAGMENT_ROOM = 2 << 20 };

static volatile unsigned decoding;

/* Where the second jumps start. */
static uintptr_t landing_of(struct range code, int32_t offset)
{
    return code.start + JUMP_LENGTH + (uintptr_t)(intptr_t)offset;
}

bool code_reserve(struct range code, struct window *window)
{
    /* Invalid or privileged in 64-bit mode. Room below the code is tried first. */
    static const uint8_t traps[] = {0xf4, 0xea, 0xd6, 0xd4, 0xce, 0x9a, 0x61, 0x60, 0x3f,
                                    0x37, 0x2f, 0x27, 0x1f, 0x17, 0x0e, 0x07, 0x06};
    const size_t count = COUNT_OF(traps);
    for (size_t i = 0; i < count * count; i++) {
        uint32_t high = traps[i / count], middle = traps[i % count];
        int32_t offset = (int32_t)(high << 24 | middle << 16 | 0x0606);
        uintptr_t start = round_down(landing_of(code, offset), PAGE);
        size_t size = round_up(code.end - code.start, PAGE) + 2 * PAGE + FRAGMENT_ROOM;
        if (start < ADDRESS_LIMIT && os_map_at(start, size, PROT_NONE)) {
            *window = (struct window){code, {start, start + size}, .offset = offset};
            return true;
        }
    }
    return false;
}

bool patch_start(void)
{
    *cell(CELL_GATE) = (uintptr_t)stub_gate;
    *cell(CELL_FS_BASE) = arch_thread_pointer();
    return *cell(CELL_FS_BASE) && OS(arch_prctl, ARCH_SET_GS, cell_base) == 0;
}

uint8_t *patch_open(const struct window *window)
{
    return (uint8_t *)(window->room.end - FRAGMENT_ROOM);
}

bool code_is_decoding(void)
{
    return decoding;
}

/* The decoder may use any vector register, and reads its stack protector's canary through fs. */
static struct context set_aside;

void text_begin_decoding(void)
{
    static uintptr_t thread_block[16];
    if (decoding++)
        return;
    context_complete(&set_aside, false);
    OS(arch_prctl, ARCH_SET_FS, thread_block);
}

void text_end_decoding(void)
{
    if (decoding == 1) {
        if (OS(arch_prctl, ARCH_SET_FS, *cell(CELL_FS_BASE)) < 0)
            OS(exit_group, 1);
        context_install(&set_aside);
    }
    decoding--;
}

struct instruction *text_patch_over(uintptr_t address)
{
    for (size_t back = 0; back < JUMP_LENGTH; back++) {
        struct instruction *instruction = *text_slot(address - back);
        if (instruction && instruction->is_patched)
            return instruction;
    }
    return NULL;
}

/* The bytes under a patch are those of the instructions that it covers. */
static void original_bytes(const struct instruction *patched, uint8_t bytes[JUMP_LENGTH])
{
    for (size_t done = 0; done < JUMP_LENGTH;) {
        const struct instruction *covered = *text_slot(patched->address + done);
        size_t count = min(covered->length, JUMP_LENGTH - done);
        memcpy(bytes + done, covered->bytes, count);
        done += count;
    }
}

void text_read(void *to, uintptr_t address, size_t size)
{
    conceal_peek(to, address, size);
    for (uintptr_t at = address - (JUMP_LENGTH - 1); at < address + size; at++) {
        const struct instruction *near = *text_slot(at);
        uint8_t bytes[JUMP_LENGTH];
        if (!near || !near->is_patched)
            continue;
        original_bytes(near, bytes);
        for (size_t i = 0; i < JUMP_LENGTH; i++)
            if (at + i - address < size)
                ((uint8_t *)to)[at + i - address] = bytes[i];
    }
}

bool patch_decode(const struct module *module, uintptr_t address, struct instruction *to)
{
    uint8_t bytes[LONGEST_INSTRUCTION];
    size_t available = min(sizeof bytes, module->window.code.end - address);
    text_read(bytes, address, available);
    text_begin_decoding();
    bool valid = decode(bytes, available, address, to);
    text_end_decoding();
    return valid;
}

void text_unpatch(struct instruction *instruction)
{
    uint8_t bytes[JUMP_LENGTH];
    if (!instruction->is_patched)
        return;
    original_bytes(instruction, bytes);
    if (!text_overwrite(instruction->address, bytes, JUMP_LENGTH))
        OS(exit_group, 1);
    instruction->is_patched = false;
}

/* Only what is certainly code or padding may be covered, and no place that a call returns to. */
static bool has_room(const struct instruction *instruction, const struct module *module)
{
    uintptr_t end = instruction->address + JUMP_LENGTH;
    for (bool reachable = true;;) {
        if (reachable ? !stub_can_copy(instruction, module->next) : !instruction->is_padding)
            return false;
        enum transfer transfer = instruction->transfer;
        /* A call through memory can only be copied as a stub. */
        if (transfer == CALLS_INDIRECTLY && instruction->has_operand && !instruction->is_diverted)
            return false;
        if (instruction_end(instruction) >= end)
            return true;
        if (transfer == CALLS || transfer == CALLS_INDIRECTLY)
            return false;
        reachable &= transfer == GOES_ON || transfer == BRANCHES;
        if (!(instruction = text_fetch(instruction_end(instruction))))
            return false;
    }
}

void text_patch(struct instruction *instruction)
{
    const struct module *module = text_module(instruction->address);
    if (text_patch_over(instruction->address) || conceal_is_revealed(instruction->address) ||
        conceal_is_revealed(instruction->address + JUMP_LENGTH - 1) ||
        !has_room(instruction, module))
        return;
    struct instruction *later = text_patch_over(instruction->address + JUMP_LENGTH - 1);
    if (later)
        text_unpatch(later);
    uint8_t jump[JUMP_LENGTH] = {0xe9};
    memcpy(jump + 1, &module->window.offset, sizeof module->window.offset);
    instruction->is_patched = text_overwrite(instruction->address, jump, JUMP_LENGTH);
}

void text_set_entry(struct instruction *instruction, uintptr_t entry)
{
    instruction->entry = entry;
    if (instruction->is_patched) {
        const struct window *window = &text_module(instruction->address)->window;
        uint8_t *at = (uint8_t *)(landing_of(window->code, window->offset) + instruction->address -
                                  window->code.start);
        emit_jump(&at, entry);
    }
}

void text_bypass(struct context *context)
{
    const struct instruction *instruction = *text_slot(context->pc);
    if (instruction && instruction->entry && text_patch_over(context->pc))
        context->pc = instruction->entry;
}
