/* Any file gives the parser harness bounded lines, in order. */
#include <string.h>

#include "fuzz.h"
#include "parser/input.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    FILE *file = fopen(file_holding(data, size), "r");
    struct input input;
    if (!file || !input_open(&input, file, 3))
        __builtin_trap();
    unsigned long last = 0;
    for (size_t count; (count = input_read_batch(&input));)
        for (const struct line *line = input.lines; line < input.lines + count; line++) {
            assert(line->number > last);
            assert(line->kind > LINE_COMMAND || strlen(line->text) <= MAX_LINE_BYTES);
            last = line->number;
        }
    input_close(&input);
    (void)fclose(file);
    return 0;
}
