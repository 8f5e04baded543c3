/* reader.c - cuts a text file into words and numbers. */
#include "reader.h"

#include <ctype.h>
#include <err.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#define DIGITS "0123456789"
#define SEPARATORS " \t\r\n\f\v,;:|\"[]"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum { MAX_BYTES = 1 << 30, CHUNK_BYTES = 1 << 16, QUOTED_BYTES = 40 };

static void refuse_if_too_large(size_t bytes, const char *name)
{
    if (bytes > MAX_BYTES)
        errx(EXIT_FAILURE, "%s is larger than the limit of 1 GiB", name);
}

static char *read_text(FILE *file, const char *name)
{
    struct stat status;
    if (fstat(fileno(file), &status) == 0)
        refuse_if_too_large((size_t)status.st_size, name);
    char *text = NULL;
    size_t used = 0;
    size_t got = CHUNK_BYTES;
    while (got == CHUNK_BYTES) {
        char *grown = realloc(text, used + CHUNK_BYTES + 1);
        if (!grown)
            err(EXIT_FAILURE, "%s", name);
        text = grown;
        got = fread(text + used, 1, CHUNK_BYTES, file);
        if (memchr(text + used, '\0', got))
            errx(EXIT_FAILURE, "%s has zero bytes: it is binary or UTF-16; save it as UTF-8", name);
        used += got;
        refuse_if_too_large(used, name);
    }
    if (ferror(file))
        err(EXIT_FAILURE, "%s", name);
    text[used] = '\0';
    return text;
}

void reader_open(struct reader *reader, const char *path)
{
    bool is_stdin = strcmp(path, "-") == 0;
    FILE *file = is_stdin ? stdin : fopen(path, "r");
    if (!file)
        err(EXIT_FAILURE, "%s", path);
    *reader = (struct reader){.name = is_stdin ? "stdin" : path, .line = 1};
    reader->word = reader->text = read_text(file, reader->name);
    (void)fclose(file);
    if (strncmp(reader->word, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        reader->word += strlen(BYTE_ORDER_MARK);
    reader_advance(reader);
}

void reader_close(struct reader *reader)
{
    free(reader->text);
}

/* A spreadsheet's #N/A or #DIV/0! stands for a missing value, which must not pass unseen. */
static bool starts_comment(const char *at)
{
    return at[0] == '#' && !isupper((unsigned char)at[1]);
}

void reader_advance(struct reader *reader)
{
    const char *at = reader->word + reader->length;
    size_t line = reader->line;
    while (*at && (strchr(SEPARATORS, *at) || starts_comment(at))) {
        line += *at == '\n' || (*at == '\r' && at[1] != '\n');
        at += *at == '#' ? strcspn(at, "\r\n") : 1;
    }
    reader->word = at;
    reader->length = strcspn(at, SEPARATORS);
    if (reader->length)
        reader->line = line;
}

/* Moves to the first word of a later line, and returns whether this one had no digit. */
static bool pass_line_of_text(struct reader *reader)
{
    for (size_t line = reader->line; reader->length && reader->line == line; reader_advance(reader))
        if (strcspn(reader->word, DIGITS SEPARATORS) < reader->length)
            return false;
    return reader->length > 0;
}

void reader_skip_title(struct reader *reader)
{
    struct reader ahead = *reader;
    for (bool after_blank = true; after_blank && pass_line_of_text(&ahead); *reader = ahead) {
        warnx("%s: taking line %zu for a title", reader->name, reader->line);
        after_blank = ahead.line > reader->line + 1;
    }
}

bool reader_is(const struct reader *reader, const char *name)
{
    return reader->length == strlen(name) && strncasecmp(reader->word, name, reader->length) == 0;
}

_Noreturn void reader_reject(const struct reader *reader, const char *complaint)
{
    bool cut = reader->length > QUOTED_BYTES;
    errx(EXIT_FAILURE, "%s: line %zu: '%.*s%s' %s", reader->name, reader->line,
         cut ? QUOTED_BYTES : (int)reader->length, reader->word, cut ? "..." : "", complaint);
}

/* Whether `at` is a comma with a number straight after it. */
static bool joins_number(const char *at)
{
    return at[0] == ',' && (isdigit((unsigned char)at[1]) || at[1] == '-');
}

/* The end of the current word if commas may group its thousands, as in 12,345,678; else null. */
static const char *end_of_groups(const struct reader *reader)
{
    const char *digits = reader->word + strspn(reader->word, "+-");
    const char *first_end = reader->word + reader->length;
    const char *end = first_end;
    if (*end != ',' || end - digits > 3 || digits + strspn(digits, DIGITS) != end)
        return NULL;
    while (*end == ',' && strspn(end + 1, DIGITS) == 3)
        end += strlen(",000");
    return end > first_end && !joins_number(end) ? end : NULL;
}

/* The end of the current word if a decimal comma may follow it, as in 5,43; else null. */
static const char *end_of_decimals(const struct reader *reader)
{
    const char *comma = reader->word + reader->length;
    if (!joins_number(comma))
        return NULL;
    const char *end = comma + 1 + strspn(comma + 1, DIGITS);
    return *end == '.' || *end == '-' || joins_number(end) ? NULL : end;
}

/* Commas separate numbers, so refuse text up to `end` that reads as one number just as well. */
static void reject_if_ambiguous(const struct reader *reader, const char *end)
{
    const char *word = reader->word;
    size_t before = (size_t)(word - reader->text);
    bool in_list = (before > 0 && word[-1] == '[') ||
                   (before > 1 && word[-1] == ',' && isdigit((unsigned char)word[-2]));
    if (!end || in_list)
        return;
    struct reader whole = *reader;
    whole.length = (size_t)(end - word);
    reader_reject(&whole, "may be one number or several; write numbers as 1234 or 1234.5, "
                          "and put a space after a comma between them");
}

void reader_refuse_groups(const struct reader *reader)
{
    reject_if_ambiguous(reader, end_of_groups(reader));
}

int64_t reader_integer(const struct reader *reader)
{
    char *end;
    reader_refuse_groups(reader);
    errno = 0;
    long long value = strtoll(reader->word, &end, 10);
    if (end[0] == '.' && end > reader->word && strspn(end + 1, "0") < 3) /* 1.000 may be 1000 */
        end += 1 + strspn(end + 1, "0");
    if (end != reader->word + reader->length)
        reader_reject(reader, "is not an integer");
    if (errno)
        reader_reject(reader, "does not fit in 64 bits");
    return value;
}

double reader_real(const struct reader *reader)
{
    char *end;
    reader_refuse_groups(reader);
    reject_if_ambiguous(reader, end_of_decimals(reader));
    double value = strtod(reader->word, &end);
    if (end == reader->word || end != reader->word + reader->length || !isfinite(value))
        reader_reject(reader, "is not a finite number");
    return value;
}
