/*
 * vocabulary.h - the words that the dictionary starts with.
 */
#ifndef PARSER_VOCABULARY_H
#define PARSER_VOCABULARY_H

/* Every one of `words` can be any of `symbols`. Both are lists with spaces between. */
struct word_class {
    const char *symbols, *words;
};

/* Ends with an empty class. Regular plurals and verb forms are left to the dictionary. */
extern const struct word_class vocabulary[];

#endif
