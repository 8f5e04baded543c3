/*
 * dictionary.c - tells which parts of speech a word can be.
 */
#include "dictionary.h"
#include "vocabulary.h"

#include <ctype.h>
#include <err.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

struct spelling {
    const char *letters;
    size_t length;
};

struct headword {
    struct spelling spelling; /* first, so that an entry compares as its spelling */
    symbol_set symbols;
    char letters[];
};

/* A word in `ending` is a `form` if the same word in `stem_ending` is a `stem`. */
static const struct inflection {
    const char *ending, *stem_ending, *stem, *form;
} inflections[] = {
    {"s", "", "N.s", "N.p"},           {"es", "", "N.s", "N.p"},   {"ies", "y", "N.s", "N.p"},
    {"s", "", "V.p", "V.s"},           {"es", "", "V.p", "V.s"},   {"ies", "y", "V.p", "V.s"},
    {"ed", "", "V.p", "V.d"},          {"ed", "e", "V.p", "V.d"},  {"ied", "y", "V.p", "V.d"},
    {"ing", "", "V.p", "V.g"},         {"ing", "e", "V.p", "V.g"}, {"ly", "", "Adj", "Adv"},
    {"'s", "", "Name", "Det.s Det.p"},
};

/* The first ending that fits an unknown word says what it may be. */
static const struct guess {
    const char *ending, *symbols;
} guesses[] = {
    {"ing", "V.g N.s"},       {"ed", "V.d"}, {"ly", "Adv Adj"}, {"s", "N.p V.s Name"},
    {"", "N.s V.p Adj Name"},
};

enum { LONGEST_INFLECTED = 64 };

static void *entries;

static int compare(const void *first, const void *second)
{
    const struct spelling *a = first, *b = second;
    if (a->length != b->length)
        return a->length < b->length ? -1 : 1;
    return memcmp(a->letters, b->letters, a->length);
}

static struct headword *find(struct spelling spelling)
{
    struct headword **node = tfind(&spelling, &entries, compare);
    return node ? *node : NULL;
}

static symbol_set listed_symbols(const char *word)
{
    const struct headword *entry = find((struct spelling){word, strlen(word)});
    return entry ? entry->symbols : 0;
}

static void add(struct spelling spelling, symbol_set symbols)
{
    struct headword *entry = find(spelling);
    if (entry) {
        entry->symbols |= symbols;
        return;
    }
    entry = malloc(sizeof *entry + spelling.length);
    if (entry) {
        *entry = (struct headword){{entry->letters, spelling.length}, symbols};
        memcpy(entry->letters, spelling.letters, spelling.length);
    }
    if (!entry || !tsearch(entry, &entries, compare))
        errx(EXIT_FAILURE, "no memory is left for the dictionary");
}

void dictionary_add(const char *word, symbol_set symbols)
{
    add((struct spelling){word, strlen(word)}, symbols);
}

void dictionary_start(void)
{
    for (const struct word_class *class = vocabulary; class->words; class ++) {
        symbol_set symbols = grammar_symbols(class->symbols);
        for (const char *word = class->words; *word; word += strspn(word, " ")) {
            size_t length = strcspn(word, " ");
            add((struct spelling){word, length}, symbols);
            word += length;
        }
    }
}

/* Where `ending` starts in the word, or NULL if it ends otherwise. */
static const char *find_ending(const char *word, const char *ending)
{
    size_t length = strlen(word), wanted = strlen(ending);
    return length > wanted && strcmp(word + length - wanted, ending) == 0 ? word + length - wanted
                                                                          : NULL;
}

static symbol_set inflected_symbols(const char *word, const struct inflection *inflection)
{
    const char *ending = find_ending(word, inflection->ending);
    if (!ending || strlen(word) >= LONGEST_INFLECTED)
        return 0;
    char stem[LONGEST_INFLECTED];
    stpcpy(mempcpy(stem, word, (size_t)(ending - word)), inflection->stem_ending);
    return listed_symbols(stem) & grammar_symbols(inflection->stem)
               ? grammar_symbols(inflection->form)
               : 0;
}

static symbol_set guessed_symbols(const char *word)
{
    if (isdigit((unsigned char)word[0]))
        return grammar_symbols("Num Name");
    const struct guess *guess = guesses;
    while (!find_ending(word, guess->ending))
        guess++;
    return grammar_symbols(guess->symbols);
}

symbol_set dictionary_look_up(const char *word)
{
    symbol_set symbols = listed_symbols(word);
    for (size_t i = 0; i < sizeof inflections / sizeof *inflections; i++)
        symbols |= inflected_symbols(word, &inflections[i]);
    return symbols ? symbols : guessed_symbols(word);
}
