/*
 * tree.h - writes out what a chart says about a sentence.
 */
#ifndef PARSER_TREE_H
#define PARSER_TREE_H

#include "chart.h"
#include "words.h"

/* Room for the words, and for the labels of the largest tree over them. */
enum { MAX_TREE_BYTES = 2 * MAX_LINE_BYTES + 8 * MAX_WORDS * MAX_SYMBOL_NAME };

/* Writes the number of parses and the cheapest one, or "no parse:" and the words. */
void tree_describe(const struct cell *chart, const struct words *words, char text[MAX_TREE_BYTES]);

#endif
