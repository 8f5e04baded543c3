/* Older code often has a "debug printf" of this name, which ISO C does not reserve. */
#include <stdarg.h>
#include <stdio.h>

void debug_printf(const char *format, ...) __asm__("dprintf");

void debug_printf(const char *format, ...)
{
    va_list list;
    va_start(list, format);
    vprintf(format, list);
    va_end(list);
}

void report(int i, unsigned long value)
{
    debug_printf("%d %lx\n", i, value);
}
