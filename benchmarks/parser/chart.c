/*
 * chart.c - finds every parse of a sentence, with the Cocke-Younger-Kasami algorithm.
 *
 * Time grows with the cube of the sentence's length, and memory with its square.
 */
#include "chart.h"

#include <stdlib.h>

/* The analyser cannot see that an edge is set whenever its bit in `found` is. */
// NOLINTBEGIN(clang-analyzer-core.UndefinedBinaryOperatorResult)
static void add_edge(struct cell *cell, int symbol, struct edge edge)
{
    struct edge *known = &cell->edges[symbol];
    if (!cell_has(cell, symbol)) {
        cell->found |= (symbol_set)1 << symbol;
        *known = edge;
        return;
    }
    double parses = known->parses + edge.parses;
    if (edge.cost < known->cost)
        *known = edge;
    known->parses = parses;
}

static void add_readings(struct cell *cell, symbol_set readings)
{
    for (int symbol = 0; symbol < grammar.symbol_count; symbol++)
        if (readings >> symbol & 1)
            add_edge(cell, symbol, (struct edge){.parses = 1, .origin = FROM_WORD});
}

static void apply_binary_rules(struct cell *cell, const struct cell *left, const struct cell *right,
                               int split)
{
    for (int i = 0; i < grammar.binary_count; i++) {
        struct rule rule = grammar.binary[i];
        if (!cell_has(left, rule.left) || !cell_has(right, rule.right))
            continue;
        const struct edge *first = &left->edges[rule.left], *second = &right->edges[rule.right];
        add_edge(cell, rule.parent,
                 (struct edge){.parses = first->parses * second->parses,
                               .cost = (uint16_t)(first->cost + second->cost + rule.cost),
                               .origin = FROM_BINARY,
                               .rule = (uint8_t)i,
                               .split = (uint8_t)split});
    }
}

static void apply_unary_rules(struct cell *cell)
{
    for (int i = 0; i < grammar.unary_count; i++) {
        struct rule rule = grammar.unary[i];
        if (!cell_has(cell, rule.left))
            continue;
        const struct edge *child = &cell->edges[rule.left];
        add_edge(cell, rule.parent,
                 (struct edge){.parses = child->parses,
                               .cost = (uint16_t)(child->cost + rule.cost),
                               .origin = FROM_UNARY,
                               .rule = (uint8_t)i});
    }
}

static void prune(struct cell *cell, int beam)
{
    int cheapest = UINT16_MAX;
    for (int symbol = 0; symbol < grammar.symbol_count; symbol++)
        if (cell_has(cell, symbol) && cell->edges[symbol].cost < cheapest)
            cheapest = cell->edges[symbol].cost;
    for (int symbol = 0; symbol < grammar.symbol_count; symbol++)
        if (cell_has(cell, symbol) && cell->edges[symbol].cost >= cheapest + beam)
            cell->found &= ~((symbol_set)1 << symbol);
}

// NOLINTEND(clang-analyzer-core.UndefinedBinaryOperatorResult)

struct cell *chart_build(const symbol_set *readings, int count, int beam)
{
    struct cell *chart = malloc(chart_index(0, count + 1) * sizeof *chart);
    if (!chart)
        return NULL;
    for (int to = 1; to <= count; to++) {
        for (int from = to - 1; from >= 0; from--) {
            struct cell *cell = &chart[chart_index(from, to)];
            cell->found = 0;
            if (from == to - 1)
                add_readings(cell, readings[from]);
            for (int split = from + 1; split < to; split++)
                apply_binary_rules(cell, &chart[chart_index(from, split)],
                                   &chart[chart_index(split, to)], split);
            apply_unary_rules(cell);
            prune(cell, beam);
        }
    }
    return chart;
}
