/*
 * text.c - messages, and users' text made safe to show.
 */
#include "text.h"

#include <stdarg.h>
#include <string.h>
#include <unistd.h>

void *allocated(void *memory)
{
    if (!memory) {
        fputs("bop: out of memory\n", stderr);
        exit(EXIT_FAILURE);
    }
    return memory;
}

/* The room is the least power of two that holds `count`. */
void *with_room(void *list, size_t count, size_t each)
{
    return list && count & (count - 1) ? list
                                       : allocated(reallocarray(list, count ? 2 * count : 1, each));
}

static char *format_list(const char *format, va_list arguments)
    __attribute__((format(printf, 1, 0)));

static char *format_list(const char *format, va_list arguments)
{
    /* The list keeps every string reachable, so that leak checkers report only real leaks. */
    static struct kept {
        struct kept *next;
        char *text;
    } * list;

    struct kept *kept = allocated(malloc(sizeof *kept));
    if (vasprintf(&kept->text, format, arguments) < 0)
        kept->text = NULL;
    kept->next = list;
    list = kept;
    return allocated(kept->text);
}

char *text_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = format_list(format, arguments);
    va_end(arguments);
    return text;
}

bool text_equal(const char *a, const char *b)
{
    return a == b || (a && b && strcmp(a, b) == 0);
}

void complain(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *message = format_list(format, arguments);
    va_end(arguments);
    fflush(stdout);
    fprintf(stderr, "bop: %s\n", text_printable(message));
}

/* The length of the UTF-8 character at `at`, or 0 if there is none; see RFC 3629, section 4. */
static size_t character_length(const unsigned char *at)
{
    if (at[0] < 0x80)
        return 1;
    if (at[0] < 0xc2 || at[0] > 0xf4)
        return 0;
    unsigned lowest = at[0] == 0xe0 ? 0xa0 : at[0] == 0xf0 ? 0x90 : 0x80;
    unsigned highest = at[0] == 0xed ? 0x9f : at[0] == 0xf4 ? 0x8f : 0xbf;
    if (at[1] < lowest || at[1] > highest)
        return 0;
    size_t length = at[0] < 0xe0 ? 2 : at[0] < 0xf0 ? 3 : 4;
    for (size_t i = 2; i < length; i++)
        if ((at[i] & 0xc0) != 0x80)
            return 0;
    return length;
}

static bool is_control(const unsigned char *at)
{
    return at[0] < ' ' || at[0] == 0x7f || (at[0] == 0xc2 && at[1] < 0xa0);
}

static const char *escape(const char *text, bool controls_too)
{
    char *escaped = text_format("%*s", (int)(4 * strlen(text)), "");
    char *end = escaped;
    for (const unsigned char *at = (const unsigned char *)text; *at;) {
        size_t length = character_length(at);
        if (length == 0 || (controls_too && is_control(at))) {
            end += sprintf(end, "\\x%02x", *at++);
        } else {
            end = mempcpy(end, at, length);
            at += length;
        }
    }
    *end = '\0';
    return escaped;
}

const char *text_printable(const char *text)
{
    return escape(text, true);
}

json_t *text_json(const char *text)
{
    return text ? allocated(json_string(escape(text, false))) : json_null();
}

json_t *text_json_list(const char *const *words)
{
    json_t *list = allocated(json_array());
    for (; *words; words++)
        json_array_append_new(list, text_json(*words));
    return list;
}

void write_json(json_t *document, FILE *stream)
{
    json_dumpf(allocated(document), stream, JSON_INDENT(2) | JSON_REAL_PRECISION(6));
    fputc('\n', stream);
    json_decref(document);
}

void print_json(json_t *document)
{
    write_json(document, stdout);
}

bool is_terminal(FILE *stream)
{
    const char *kind = getenv("TERM");
    return isatty(fileno(stream)) && !(kind && strcmp(kind, "dumb") == 0);
}

const char *text_paint(FILE *stream, const char *colour, const char *text)
{
    const char *refusal = getenv("NO_COLOR");
    if (!colour || (refusal && *refusal) || !is_terminal(stream))
        return text;
    return text_format("\033[%sm%s\033[0m", colour, text);
}
