/*
 * tree.c - writes out what a chart says about a sentence.
 */
#include "tree.h"

#include <string.h>

struct writer {
    const struct cell *chart;
    const struct words *words;
    char *end;
};

static void write_word(struct writer *writer, int position)
{
    writer->end = stpcpy(stpcpy(writer->end, " "), writer->words->list[position]);
}

static void write_phrase(struct writer *writer, int symbol, int from, int to)
{
    const struct edge *edge = &writer->chart[chart_index(from, to)].edges[symbol];
    const char *name = grammar.names[symbol];
    bool shown = name[0] != '_';
    if (shown)
        writer->end = mempcpy(stpcpy(writer->end, " ("), name, strcspn(name, "."));
    if (edge->origin == FROM_WORD) {
        write_word(writer, from);
    } else if (edge->origin == FROM_UNARY) {
        write_phrase(writer, grammar.unary[edge->rule].left, from, to);
    } else {
        write_phrase(writer, grammar.binary[edge->rule].left, from, edge->split);
        write_phrase(writer, grammar.binary[edge->rule].right, edge->split, to);
    }
    if (shown)
        writer->end = stpcpy(writer->end, ")");
}

void tree_describe(const struct cell *chart, const struct words *words, char text[MAX_TREE_BYTES])
{
    const struct cell *whole = &chart[chart_index(0, words->count)];
    struct writer writer = {chart, words, text};
    if (cell_has(whole, grammar.start)) {
        double parses = whole->edges[grammar.start].parses;
        writer.end +=
            snprintf(text, MAX_TREE_BYTES, "%.15g %s:", parses, parses > 1 ? "parses" : "parse");
        write_phrase(&writer, grammar.start, 0, words->count);
    } else {
        writer.end = stpcpy(text, "no parse:");
        for (int position = 0; position < words->count; position++)
            write_word(&writer, position);
    }
}
