/*
 * trace.c - reads a text of 1 (profitable) and 0 for each instance of a region.
 *
 * Separators, remarks and a title are passed over. Anything else that is not
 * an outcome is an error, since dropping it could shift every later instance.
 */
#include "trace.h"
#include "support/text.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define SEPARATORS " \t\v\f,;|\""
#define OUTCOMES "01"

enum { MAX_BYTES = TRACE_MAX_MIB << 20, QUOTED_BYTES = 20 };

static const char byte_order_mark[] = "\xEF\xBB\xBF";

/* The caller frees `*read`, also on failure. */
static bool read_text(FILE *file, const char *name, char **read)
{
    char *text = NULL;
    size_t size = 0;
    for (size_t room = 0; size == room && size <= MAX_BYTES;) {
        room = MIN(2 * room + BUFSIZ, MAX_BYTES + 1);
        *read = text = allocated(realloc(text, room));
        size += fread(text + size, 1, room - size, file);
    }
    if (ferror(file)) {
        complain("cannot read %s: %s", name, strerror(errno));
    } else if (memchr(text, '\0', size)) {
        complain("%s has a zero byte, so it is binary or UTF-16; save it as UTF-8", name);
    } else if (size > MAX_BYTES) {
        complain("%s is larger than the limit of %d MiB; replay a part of it", name, TRACE_MAX_MIB);
    } else {
        text[size] = '\0';
        return true;
    }
    return false;
}

/* Splits off the first line, without its remark. Lines end in LF, CRLF or CR. */
static char *next_line(char **rest)
{
    char *line = *rest;
    char *end = line + strcspn(line, "\r\n");
    *rest = end + (strncmp(end, "\r\n", 2) == 0 ? 2 : *end != '\0');
    *end = '\0';
    /* The space tells a remark from a spreadsheet's #N/A. */
    char *remark = strstr(line, "# ");
    if (remark)
        *remark = '\0';
    return line;
}

/* Returns the length of the next field, 0 if there is none, and moves `at` to its start. */
static size_t next_field(const char **at)
{
    *at += strspn(*at, SEPARATORS);
    return strcspn(*at, SEPARATORS);
}

static bool is_missing_value(const char *field, size_t length)
{
    static const char *const names[] = {"inf", "n/a", "na", "nan", "null"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strlen(names[i]) == length && strncasecmp(field, names[i], length) == 0)
            return true;
    return false;
}

/* A title starts with a letter and has no field that could be outcomes. */
static bool is_title(const char *line)
{
    size_t length = next_field(&line);
    if (!isalpha((unsigned char)*line) || is_missing_value(line, length))
        return false;
    for (; length > 0; line += length, length = next_field(&line))
        if (strspn(line, OUTCOMES) == length)
            return false;
    return true;
}

/* Returns the first thing in the line that is not an outcome, or NULL. */
static const char *append_outcomes(struct trace *trace, const char *line)
{
    for (size_t length; (length = next_field(&line)) > 0; line += length) {
        size_t valid = strspn(line, OUTCOMES);
        if (valid < length)
            return line + valid;
        memmove(trace->outcomes + trace->length, line, length);
        trace->length += length;
    }
    return NULL;
}

/* Reduces the text in `trace` to its outcomes, in place. */
static bool parse(const char *name, struct trace *trace)
{
    char *rest = trace->outcomes;
    if (strncmp(rest, byte_order_mark, strlen(byte_order_mark)) == 0)
        rest += strlen(byte_order_mark);
    for (size_t number = 1; *rest; number++) {
        const char *line = next_line(&rest);
        if (trace->length == 0 && is_title(line))
            continue;
        const char *stray = append_outcomes(trace, line);
        if (stray) {
            complain("%s: line %zu, column %td: expected 1 or 0, not \"%.*s\"; "
                     "start a remark with \"# \"",
                     name, number, stray - line + 1, QUOTED_BYTES, stray);
            return false;
        }
    }
    trace->outcomes[trace->length] = '\0';
    if (trace->length == 0)
        complain("%s has no outcomes; a trace has a 1 or a 0 for each instance", name);
    return trace->length > 0;
}

bool trace_read(const char *path, struct trace *trace)
{
    bool named = strcmp(path, "-") != 0;
    const char *name = named ? path : "standard input";
    FILE *file = named ? fopen(path, "r") : stdin;
    if (!file) {
        complain("cannot open %s: %s", path, strerror(errno));
        return false;
    }
    *trace = (struct trace){0};
    bool read = read_text(file, name, &trace->outcomes) && parse(name, trace);
    if (named)
        (void)fclose(file);
    if (!read)
        free(trace->outcomes);
    return read;
}
