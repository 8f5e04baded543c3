/*
 * grammar.c - a weighted, ambiguous grammar of English.
 *
 * Phrases attach to any noun or verb before them, conjunctions join phrases of
 * any size, and nouns pile up, so the parses of a sentence grow exponentially.
 *
 * The forms of nouns and verbs are s (singular), p (plural, or a verb's base),
 * d (past) and g (-ing). A label that starts with "_" is left out of trees.
 */
#include "grammar.h"

#include <assert.h>
#include <stdio.h>
#include <string.h>

struct grammar grammar;

/* Stands for one rule for each letter of `forms`, which takes the place of "#". */
struct pattern {
    const char *parent, *left, *right, *forms;
    uint8_t cost;
};

#define ONCE "-"
#define NOUNS "sp"
#define VERBS "spdg"
#define TENSED "spd"

static const struct pattern patterns[] = {
    {"_Nom.#", "N.#", NULL, NOUNS, 0},
    {"NP.p", "_Nom.p", NULL, ONCE, 2},
    {"NP.s", "_Nom.s", NULL, ONCE, 6},
    {"NP.#", "Pron.#", NULL, NOUNS, 0},
    {"NP.s", "Name", NULL, ONCE, 1},
    {"_Object", "NP.#", NULL, NOUNS, 0},
    {"_Adj", "Adj", NULL, ONCE, 0},
    {"VP.#", "V.#", NULL, VERBS, 3},
    {"S", "VP.p", NULL, ONCE, 9},

    {"S", "NP.#", "VP.#", NOUNS, 1},
    {"S", "NP.#", "VP.d", NOUNS, 1},
    {"S", "VP.g", "VP.s", ONCE, 6},
    {"S", "S", "_AndS", ONCE, 3},
    {"S", "S", "SBAR", ONCE, 3},
    {"S", "SBAR", "S", ONCE, 3},
    {"S", "PP", "S", ONCE, 4},
    {"S", "Adv", "S", ONCE, 4},
    {"S", "Aux", "_Question", ONCE, 5},
    {"_Question", "_Object", "VP.p", ONCE, 0},
    {"_AndS", "Conj", "S", ONCE, 0},
    {"SBAR", "Sub", "S", ONCE, 1},

    {"NP.#", "Det.#", "_Nom.#", NOUNS, 1},
    {"NP.#", "NP.#", "PP", NOUNS, 3},
    {"NP.#", "NP.#", "RC.#", NOUNS, 2},
    {"NP.#", "NP.#", "RC.d", NOUNS, 2},
    {"NP.#", "NP.#", "VP.g", NOUNS, 6},
    {"NP.#", "NP.#", "VP.d", NOUNS, 8},
    {"NP.#", "NP.#", "Inf", NOUNS, 6},
    {"NP.p", "_Object", "_AndNP", ONCE, 3},
    {"_AndNP", "Conj", "_Object", ONCE, 0},
    {"_Nom.#", "_Adj", "_Nom.#", NOUNS, 1},
    {"_Nom.#", "N.s", "_Nom.#", NOUNS, 4},
    {"_Nom.#", "V.g", "_Nom.#", NOUNS, 5},
    {"_Nom.#", "V.d", "_Nom.#", NOUNS, 5},
    {"_Nom.#", "Num", "_Nom.#", NOUNS, 1},
    {"RC.#", "Rel", "VP.#", TENSED, 1},
    {"RC.#", "Rel", "_Gap", NOUNS, 3},
    {"_Gap", "NP.#", "V.#", NOUNS, 1},
    {"_Gap", "_Object", "V.d", ONCE, 1},

    {"VP.#", "V.#", "_Object", VERBS, 1},
    {"VP.#", "V.#", "_Objects", VERBS, 6},
    {"VP.#", "V.#", "_Clause", VERBS, 2},
    {"VP.#", "V.#", "S", VERBS, 7},
    {"VP.#", "V.#", "Inf", VERBS, 2},
    {"VP.#", "VP.#", "PP", VERBS, 2},
    {"VP.#", "VP.#", "Adv", VERBS, 2},
    {"VP.#", "VP.#", "SBAR", VERBS, 4},
    {"VP.#", "VP.#", "Inf", VERBS, 5},
    {"VP.#", "Adv", "VP.#", VERBS, 2},
    {"VP.#", "VP.#", "_AndVP.#", VERBS, 3},
    {"_AndVP.#", "Conj", "VP.#", VERBS, 0},
    {"VP.#", "Be.#", "_Adj", VERBS, 1},
    {"VP.#", "Be.#", "_Object", VERBS, 2},
    {"VP.#", "Be.#", "PP", VERBS, 2},
    {"VP.#", "Be.#", "VP.g", VERBS, 1},
    {"VP.#", "Be.#", "VP.d", VERBS, 2},
    {"VP.#", "Have.#", "VP.d", VERBS, 1},
    {"VP.#", "Aux", "VP.p", NOUNS, 1},
    {"_Objects", "_Object", "_Object", ONCE, 0},
    {"_Clause", "Comp", "S", ONCE, 0},
    {"Inf", "To", "VP.p", ONCE, 1},

    {"PP", "Prep", "_Object", ONCE, 1},
    {"PP", "Prep", "VP.g", ONCE, 4},
    {"_Adj", "Adv", "_Adj", ONCE, 2},
    {"_Adj", "_Adj", "_AndAdj", ONCE, 3},
    {"_AndAdj", "Conj", "_Adj", ONCE, 0},
};

static int find_symbol(const char *name, size_t length)
{
    int symbol = 0;
    while (symbol < grammar.symbol_count &&
           (strncmp(grammar.names[symbol], name, length) != 0 || grammar.names[symbol][length]))
        symbol++;
    return symbol;
}

static uint8_t define_symbol(const char *pattern, char form)
{
    char name[MAX_SYMBOL_NAME];
    (void)snprintf(name, sizeof name, "%s", pattern);
    char *blank = strchr(name, '#');
    if (blank)
        *blank = form;
    int symbol = find_symbol(name, strlen(name));
    if (symbol == grammar.symbol_count) {
        assert(symbol < MAX_SYMBOLS);
        memcpy(grammar.names[grammar.symbol_count++], name, strlen(name) + 1);
    }
    return (uint8_t)symbol;
}

static void define_rule(const struct pattern *pattern, char form)
{
    assert(grammar.unary_count < MAX_RULES && grammar.binary_count < MAX_RULES);
    struct rule *rule = pattern->right ? &grammar.binary[grammar.binary_count++]
                                       : &grammar.unary[grammar.unary_count++];
    rule->parent = define_symbol(pattern->parent, form);
    rule->left = define_symbol(pattern->left, form);
    if (pattern->right)
        rule->right = define_symbol(pattern->right, form);
    rule->cost = pattern->cost;
}

void grammar_start(void)
{
    grammar.start = define_symbol("S", '\0');
    for (size_t i = 0; i < sizeof patterns / sizeof *patterns; i++)
        for (const char *form = patterns[i].forms; *form; form++)
            define_rule(&patterns[i], *form);
}

symbol_set grammar_symbols(const char *names)
{
    symbol_set symbols = 0;
    while (*names) {
        size_t length = strcspn(names, " ");
        int symbol = find_symbol(names, length);
        assert(symbol < grammar.symbol_count);
        symbols |= (symbol_set)1 << symbol;
        names += length + strspn(names + length, " ");
    }
    return symbols;
}
