/* Prints through each of stdio's output functions in turn. Some are calls only with -fno-inline. */
#ifndef BOP_TESTS_PRINT_SOMEHOW_H
#define BOP_TESTS_PRINT_SOMEHOW_H

#include <errno.h>
#include <stdarg.h>
#include <unistd.h>

#include "work.h"

enum { WAYS_TO_PRINT = 19 };

static __attribute__((format(printf, 2, 3))) int print_list(int way, const char *format, ...)
{
    va_list list;
    va_start(list, format);
    int count = way == 0   ? vprintf(format, list)
                : way == 1 ? vfprintf(stderr, format, list)
                           : vdprintf(STDERR_FILENO, format, list);
    va_end(list);
    return count;
}

static inline int print_in_way(int way, int i)
{
    switch (way) {
    case 3: /* some of these arguments go on the stack */
        return printf("%d %d %d %d %d %d %*d %g %Lg\n", i, 1, 2, 3, 4, 5, 6, 7, i / 3.0, i / 7.0L);
    case 4:
        return fprintf(stderr, "%s %d\n", "item", i);
    case 5:
        return dprintf(STDERR_FILENO, "%d\n", i);
    case 6:
        return puts("puts");
    case 7:
        return fputs("fputs", stdout);
    case 8:
        return fputs_unlocked("fputs_unlocked", stdout);
    case 9:
        return putchar('a');
    case 10:
        return putchar_unlocked('b');
    case 11:
        return putc('c', stdout) + fputc('d', stderr);
    case 12:
        return putc_unlocked('e', stdout);
    case 13:
        return fputc_unlocked('f', stdout);
    case 14:
        return (int)fwrite(&i, 1, sizeof i, stdout);
    case 15:
        return (int)fwrite_unlocked("fwrite_unlocked", 5, 3, stdout);
    case 16:
        return fflush(stdout);
    case 17:
        return fflush_unlocked(stdout);
    case 18:
        errno = i % 30;
        perror("perror");
        return 0;
    default:
        return print_list(way, "%d %g\n", i, i / 3.0);
    }
}

static inline void print_somehow(int i)
{
    REQUIRE(print_in_way(i % WAYS_TO_PRINT, i) >= 0);
}

#endif
