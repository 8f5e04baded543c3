/*
 * text.h - messages, and users' text made safe to show.
 */
#ifndef BOP_TEXT_H
#define BOP_TEXT_H

#include <jansson.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

enum { EXIT_USAGE = 2 };

/* One line on stderr, after "bop: ". The arguments may hold any bytes. */
__attribute__((format(printf, 1, 2))) void complain(const char *format, ...);
#define die(status, ...) (complain(__VA_ARGS__), exit(status))

/* Returns `memory`, and ends the command if it is NULL. */
__attribute__((returns_nonnull)) void *allocated(void *memory);

/* Like sprintf. The string lasts until the command ends; do not free it. */
__attribute__((format(printf, 1, 2), returns_nonnull)) char *text_format(const char *format, ...);

/* Spells control characters and bytes that are not UTF-8 as \xNN. Lasts as above. */
const char *text_printable(const char *text);

/* A JSON string, with bytes that are not UTF-8 spelt as \xNN. */
json_t *text_json(const char *text);

/* Prints a JSON document on stdout and releases it. */
void print_json(json_t *document);

/* Whether `stream` is a terminal that understands escape sequences. */
bool is_terminal(FILE *stream);

#endif
