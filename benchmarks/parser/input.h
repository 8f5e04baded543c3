/*
 * input.h - reads a text file a batch of lines at a time.
 */
#ifndef PARSER_INPUT_H
#define PARSER_INPUT_H

#include <stdbool.h>
#include <stdio.h>

enum { MAX_LINE_BYTES = 4096 };

enum line_kind { LINE_SENTENCE, LINE_COMMAND, LINE_TOO_LONG, LINE_NOT_UTF8, LINE_BINARY };

struct line {
    unsigned long number;
    enum line_kind kind;
    const char *text; /* without the blanks around it, or a command's "!" */
};

struct input {
    FILE *file;
    unsigned long lines_read;
    bool ended;
    size_t capacity;
    struct line *lines; /* the current batch */
    char *texts;
};

/* Returns false, with errno set, if there is no memory for batches of `capacity` lines. */
bool input_open(struct input *input, FILE *file, size_t capacity);

/*
 * Fills `lines`, leaving out blank ones, and returns how many there are: 0 at
 * the end of the file, after a read error, or after a LINE_BINARY.
 */
size_t input_read_batch(struct input *input);

void input_close(struct input *input);

#endif
