/*
 * number.h - whole numbers in the options and commands of a harness.
 */
#ifndef HARNESS_NUMBER_H
#define HARNESS_NUMBER_H

#include <err.h>
#include <stdbool.h>
#include <stdlib.h>

enum { EXIT_BAD_USAGE = 2 };

/* Leaves `number` alone unless all of `text` is a number in the range. */
static inline bool number_parse(const char *text, int lowest, int highest, int *number)
{
    char *end;
    long long value = strtoll(text, &end, 10);
    if (end == text || *end || value < lowest || value > highest)
        return false;
    *number = (int)value;
    return true;
}

/* Ends the program if the option's value is not a number in the range. */
static inline int number_option(int letter, const char *text, int lowest, int highest)
{
    int number;
    if (!number_parse(text, lowest, highest, &number))
        errx(EXIT_BAD_USAGE, "-%c takes a whole number from %d to %d, not \"%s\"", letter, lowest,
             highest, text);
    return number;
}

#endif
