/*
 * line.h - reports on a line of input, and reads a command's number.
 */
#ifndef PARSER_LINE_H
#define PARSER_LINE_H

#include "input.h"

#define BLANKS " \t"

enum { MAX_WORDS = 100 };

/* Says on stderr what is wrong with the line. Returns false. */
__attribute__((format(printf, 2, 3))) bool line_refuse(const struct line *line, const char *format,
                                                       ...);

/* Sets `setting` to the number in `text`, or refuses the line. */
bool line_set_number(const struct line *line, const char *text, int lowest, int highest,
                     int *setting);

#endif
