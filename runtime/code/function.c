#include "function.h"

#include <string.h>

#include "bits.h"
#include "patch.h"

enum { LARGEST_FUNCTION = 32 << 10, MAX_PENDING = 1024 };

/* The only form of .eh_frame_hdr that linkers write: 32-bit offsets from its own start. */
struct unwind_table {
    uint8_t form[4];
    int32_t frames;
    uint32_t count;
    struct {
        int32_t start, frame;
    } functions[];
};

/* From the function's start to the next one's; empty if not known. */
static struct range function_around(uintptr_t address)
{
    static const uint8_t usual_form[] = {1, 0x1b, 0x03, 0x3b};
    const struct window *window = &text_module(address)->window;
    const struct unwind_table *table = (const struct unwind_table *)window->unwind_table;
    struct range found = {0, window->code.end};
    if (!table || memcmp(table->form, usual_form, sizeof usual_form) != 0)
        return (struct range){0, 0};
    for (size_t low = 0, high = table->count; low < high;) {
        size_t middle = (low + high) / 2;
        uintptr_t start = (uintptr_t)table + (uintptr_t)(intptr_t)table->functions[middle].start;
        if (start <= address) {
            found.start = start;
            low = middle + 1;
        } else {
            found.end = start;
            high = middle;
        }
    }
    return found.end - found.start <= LARGEST_FUNCTION ? found : (struct range){0, 0};
}

struct ways_in function_ways_in(uintptr_t address)
{
    static uint64_t visited[LARGEST_FUNCTION / 64];
    static uintptr_t pending[MAX_PENDING];
    struct ways_in ways = {0};
    struct range function = function_around(address);
    size_t count = 0;
    pending[count++] = function.start;
    memset(visited, 0, sizeof visited);
    text_begin_decoding();
    while (count) {
        uintptr_t at = pending[--count];
        while (range_holds(function, at) && !bits_test(visited, at - function.start)) {
            struct instruction *instruction = text_fetch(at);
            bits_set(visited, at - function.start, at - function.start + 1);
            if (!instruction)
                break;
            enum transfer transfer = instruction->transfer;
            bool branches = transfer == JUMPS || transfer == BRANCHES;
            if (branches && instruction->target == address && ways.branch_count < MAX_BRANCHES)
                ways.branches[ways.branch_count++] = instruction;
            if (branches && count < MAX_PENDING)
                pending[count++] = instruction->target;
            at = transfer == GOES_ON || transfer == BRANCHES || is_call(instruction)
                     ? instruction_end(instruction)
                     : 0;
            if (at == address && !is_call(instruction))
                ways.before = instruction;
        }
    }
    text_end_decoding();
    return ways;
}
