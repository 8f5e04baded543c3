/*
 * reader.h - cuts a text file into words and numbers.
 *
 * Every failure ends the program with a message that names the line and the cause.
 */
#ifndef SCAN_READER_H
#define SCAN_READER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct reader {
    const char *name;
    char *text;
    const char *word; /* the current one; not terminated */
    size_t length;    /* of the word; 0 at the end of the text */
    size_t line;      /* of the word, or of the last one */
};

/* Reads all of `path`, where "-" is stdin, and stands at the first word. */
void reader_open(struct reader *reader, const char *path);
void reader_close(struct reader *reader);

void reader_advance(struct reader *reader);

/* Passes a first line without digits, and more such after blank lines; says so on stderr. */
void reader_skip_title(struct reader *reader);

/* Whether the current word is `name`, in any case. */
bool reader_is(const struct reader *reader, const char *name);

/* Fails if the current word may begin a number whose thousands are grouped by commas. */
void reader_refuse_groups(const struct reader *reader);

/* The current word as a number. */
int64_t reader_integer(const struct reader *reader);
double reader_real(const struct reader *reader);

/* Fails with "FILE: line N: 'WORD' COMPLAINT". */
_Noreturn void reader_reject(const struct reader *reader, const char *complaint);

#endif
