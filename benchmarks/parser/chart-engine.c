/*
 * chart-engine.c - the chart parser's sentences and commands.
 */
#include "dictionary.h"
#include "engine.h"
#include "tree.h"

#include <stdlib.h>
#include <strings.h>

enum { WIDEST_BEAM = 1000 };

const char engine_commands[] =
    "  !add WORD PART  let WORD be a noun, verb, adjective, adverb, name or preposition\n"
    "  !beam COST      drop a phrase that costs this much more than its best rival\n"
    "  !limit WORDS    refuse longer sentences\n";

static const struct {
    const char *name, *symbols;
} parts_of_speech[] = {
    {"noun", "N.s"},   {"verb", "V.p"},  {"adjective", "Adj"},
    {"adverb", "Adv"}, {"name", "Name"}, {"preposition", "Prep"},
};

static int beam = WIDEST_BEAM;

bool engine_start(void)
{
    grammar_start();
    dictionary_start();
    return true;
}

bool engine_parse(const struct line *line, const struct words *words)
{
    symbol_set readings[MAX_WORDS];
    for (int i = 0; i < words->count; i++)
        readings[i] = dictionary_look_up(words->list[i]);
    struct cell *chart = chart_build(readings, words->count, beam);
    if (!chart)
        return line_refuse(line, "no memory is left for the sentence's chart");
    char result[MAX_TREE_BYTES];
    tree_describe(chart, words, result);
    free(chart);
    puts(result);
    return true;
}

static bool add_word(const struct line *line, const char *arguments)
{
    struct words words;
    words_split(arguments, &words);
    for (size_t i = 0; i < sizeof parts_of_speech / sizeof *parts_of_speech; i++) {
        if (words.count == 2 && strcasecmp(words.list[1], parts_of_speech[i].name) == 0) {
            dictionary_add(words.list[0], grammar_symbols(parts_of_speech[i].symbols));
            return true;
        }
    }
    return line_refuse(
        line, "!add takes a word, then noun, verb, adjective, adverb, name or preposition");
}

bool engine_command(const struct line *line, const char *name, const char *arguments)
{
    if (strcasecmp(name, "add") == 0)
        return add_word(line, arguments);
    if (strcasecmp(name, "beam") == 0)
        return line_set_number(line, arguments, 1, WIDEST_BEAM, &beam);
    return line_refuse(line, "there is no command !%s; use !add, !beam or !limit", name);
}
