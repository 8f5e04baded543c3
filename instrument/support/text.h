/*
 * text.h - messages, and users' text made safe to show.
 */
#ifndef BOP_TEXT_H
#define BOP_TEXT_H

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

enum { EXIT_USAGE = 2 };

/* One line on stderr, after "bop: ". The arguments may hold any bytes. */
__attribute__((format(printf, 1, 2))) void complain(const char *format, ...);
#define die(status, ...) (complain(__VA_ARGS__), exit(status))

/* Returns `memory`, and ends the command if it is NULL. */
__attribute__((returns_nonnull)) void *allocated(void *memory);

/* Adds an element to an array on the heap, which starts as NULL with a count of 0. */
#define APPEND(list, count, ...)                                                                   \
    ((list) = with_room(list, count, sizeof(__typeof__(*(list)))),                                 \
     (list)[(count)++] = (__VA_ARGS__))
__attribute__((returns_nonnull)) void *with_room(void *list, size_t count, size_t each);

/* Like sprintf. The string lasts until the command ends; do not free it. */
__attribute__((format(printf, 1, 2), returns_nonnull)) char *text_format(const char *format, ...);

/* Either may be NULL. */
bool text_equal(const char *a, const char *b);

/* Spells control characters and bytes that are not UTF-8 as \xNN. Lasts as above. */
const char *text_printable(const char *text);

/* A JSON string, with bytes that are not UTF-8 spelt as \xNN; or null for NULL. */
json_t *text_json(const char *text);

/* A JSON array of such strings. The list ends with NULL. */
json_t *text_json_list(const char *const *words);

/* Writes a JSON document, to stdout in the second form, and releases it. */
void write_json(json_t *document, FILE *stream);
void print_json(json_t *document);

/* Whether `stream` is a terminal that understands escape sequences. */
bool is_terminal(FILE *stream);

#define BOLD "1"
#define RED "1;31"
#define GREEN "32"
#define YELLOW "33"

/* `text` in a colour, which may be NULL, if `stream` and the user allow colour. */
const char *text_paint(FILE *stream, const char *colour, const char *text);

#endif
