/*
 * grammar.h - a weighted, ambiguous grammar of English.
 */
#ifndef PARSER_GRAMMAR_H
#define PARSER_GRAMMAR_H

#include <stdint.h>

enum { MAX_SYMBOLS = 64, MAX_RULES = 256, MAX_SYMBOL_NAME = 16 };

/* One bit for each symbol. */
typedef uint64_t symbol_set;

/* A unary rule has no `right`. The likeliest parse is the one of least total cost. */
struct rule {
    uint8_t parent, left, right, cost;
};

struct grammar {
    int symbol_count, binary_count, unary_count;
    int start;
    /* A label, then perhaps a dot and a form, as in "NP.s". */
    char names[MAX_SYMBOLS][MAX_SYMBOL_NAME];
    struct rule binary[MAX_RULES];
    struct rule unary[MAX_RULES]; /* in an order that lets one pass apply them all */
};

extern struct grammar grammar;

void grammar_start(void);

/* The set of the symbols that `names` lists, with spaces between them. */
symbol_set grammar_symbols(const char *names);

#endif
