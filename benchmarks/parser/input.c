/*
 * input.c - reads a text file a batch of lines at a time.
 *
 * Lines end in LF, CRLF or CR. Memory depends on the batch size alone.
 */
#include "input.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const char byte_order_mark[] = "\xEF\xBB\xBF";

bool input_open(struct input *input, FILE *file, size_t capacity)
{
    *input = (struct input){
        .file = file,
        .capacity = capacity,
        .lines = calloc(capacity, sizeof *input->lines),
        .texts = calloc(capacity, MAX_LINE_BYTES + 1),
    };
    return input->lines && input->texts;
}

void input_close(struct input *input)
{
    free(input->lines);
    free(input->texts);
}

/* Returns the next byte, with any line ending as one '\n'. */
static int next_byte(FILE *file)
{
    int byte = getc_unlocked(file);
    if (byte != '\r')
        return byte;
    byte = getc_unlocked(file);
    if (byte != '\n')
        (void)ungetc(byte, file);
    return '\n';
}

static char *trim(char *text)
{
    if (strncmp(text, byte_order_mark, strlen(byte_order_mark)) == 0)
        text += strlen(byte_order_mark);
    while (isspace((unsigned char)*text))
        text++;
    size_t length = strlen(text);
    while (length > 0 && isspace((unsigned char)text[length - 1]))
        text[--length] = '\0';
    return text;
}

static struct line read_line(struct input *input, char *text)
{
    size_t length = 0;
    int byte;
    while ((byte = next_byte(input->file)) != EOF && byte != '\n' && byte != '\0')
        if (length++ < MAX_LINE_BYTES)
            text[length - 1] = (char)byte;
    text[length < MAX_LINE_BYTES ? length : MAX_LINE_BYTES] = '\0';
    input->ended = byte != '\n';

    struct line line = {++input->lines_read, LINE_SENTENCE, trim(text)};
    if (byte == '\0') {
        line.kind = LINE_BINARY;
    } else if (length > MAX_LINE_BYTES) {
        line.kind = LINE_TOO_LONG;
    } else if (mbstowcs(NULL, line.text, 0) == (size_t)-1) {
        line.kind = LINE_NOT_UTF8;
    } else if (line.text[0] == '!') {
        line.kind = LINE_COMMAND;
        line.text++;
    }
    return line;
}

size_t input_read_batch(struct input *input)
{
    size_t count = 0;
    char *space = input->texts;
    while (count < input->capacity && !input->ended) {
        struct line line = read_line(input, space);
        if (line.kind == LINE_SENTENCE && line.text[0] == '\0')
            continue;
        input->lines[count++] = line;
        space += (size_t)(line.text - space) + strlen(line.text) + 1;
    }
    return count;
}
