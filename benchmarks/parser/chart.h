/*
 * chart.h - finds every parse of a sentence, with the Cocke-Younger-Kasami algorithm.
 */
#ifndef PARSER_CHART_H
#define PARSER_CHART_H

#include "grammar.h"

#include <stdbool.h>
#include <stddef.h>

enum origin { FROM_WORD, FROM_UNARY, FROM_BINARY };

/* All the ways in which a run of words makes one symbol, and how the cheapest is built. */
struct edge {
    double parses;
    uint16_t cost;
    uint8_t origin;
    uint8_t rule;
    uint8_t split; /* the first word of a binary rule's right part */
};

/* Only the edges of the symbols in `found` are set. */
struct cell {
    symbol_set found;
    struct edge edges[MAX_SYMBOLS];
};

/*
 * Parses `count` words, at least one, given what each can be. Drops an edge
 * that costs `beam` more than the cheapest over the same words. Returns a chart
 * to free(), or NULL if memory runs out.
 */
struct cell *chart_build(const symbol_set *readings, int count, int beam);

/* The place in a chart of the words from `from` up to, but not including, `to`. */
static inline size_t chart_index(int from, int to)
{
    return (size_t)to * (size_t)(to - 1) / 2 + (size_t)from;
}

static inline bool cell_has(const struct cell *cell, int symbol)
{
    return (cell->found >> symbol & 1) != 0;
}

#endif
