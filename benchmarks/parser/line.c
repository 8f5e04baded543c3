/*
 * line.c - reports on a line of input, and reads a command's number.
 */
#include "line.h"
#include "../number.h"

#include <errno.h>
#include <stdarg.h>

bool line_refuse(const struct line *line, const char *format, ...)
{
    char reason[256];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    (void)fprintf(stderr, "%s: line %lu: %s\n", program_invocation_short_name, line->number,
                  reason);
    return false;
}

bool line_set_number(const struct line *line, const char *text, int lowest, int highest,
                     int *setting)
{
    return number_parse(text, lowest, highest, setting) ||
           line_refuse(line, "expected a whole number from %d to %d, not \"%s\"", lowest, highest,
                       text);
}
