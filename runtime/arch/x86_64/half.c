/*
 * half.c - finds loads of a vector whose low half the program never uses.
 *
 * Gcc converts floats to doubles by loading them into the low half of a register. It takes the
 * other half for a value worth keeping, so it spills the whole register at the end of one
 * instance and reloads it in the next.
 */
#include <string.h>

#include "code/patch.h"

enum { MAX_PATH = 64 };

static bool is_in_frame(const struct instruction *instruction)
{
    return instruction->base == RBP && instruction->index == NO_REGISTER && !instruction->in_fs;
}

/* Whether the low half is replaced, or stored where it came from, before any other use. */
static bool is_unused_after(const struct instruction *load)
{
    uintptr_t places[MAX_PATH + 2] = {instruction_end(load)};
    size_t count = 1;
    for (size_t i = 0; i < count; i++) {
        const struct instruction *next = text_fetch(places[i]);
        if (!next || next->data_registers >> RBP & 1 || count > MAX_PATH)
            return false;
        if (next->vectors & load->vectors) {
            if (next->move == REPLACES_LOW_HALF ||
                (next->move == STORES_VECTOR && is_in_frame(next) &&
                 next->displacement == load->displacement))
                continue;
            return false;
        }
        if (next->transfer != GOES_ON && next->transfer != JUMPS && next->transfer != BRANCHES)
            return false;
        uintptr_t ways[] = {next->transfer == JUMPS ? next->target : instruction_end(next),
                            next->transfer == GOES_ON ? instruction_end(next) : next->target};
        for (size_t way = 0; way < COUNT_OF(ways); way++) {
            size_t at = 0;
            while (at < count && places[at] != ways[way])
                at++;
            places[at] = ways[way];
            count += at == count;
        }
    }
    return true;
}

bool code_loads_unused_half(struct instruction *instruction)
{
    if (instruction->move == LOADS_VECTOR) {
        text_begin_decoding();
        instruction->move = is_in_frame(instruction) && is_unused_after(instruction)
                                ? LOADS_UNUSED_HALF
                                : OTHER_MOVE;
        text_end_decoding();
    }
    return instruction->move == LOADS_UNUSED_HALF;
}

bool code_holds_half(const struct instruction *load, const struct context *context,
                     const void *half)
{
    size_t number = (size_t)__builtin_ctz(load->vectors);
    return !memcmp(context->fpu + FPU_XMM + 16 * number, half, HALF_VECTOR);
}
