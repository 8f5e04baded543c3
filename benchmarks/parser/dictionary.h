/*
 * dictionary.h - tells which parts of speech a word can be.
 */
#ifndef PARSER_DICTIONARY_H
#define PARSER_DICTIONARY_H

#include "grammar.h"

/* Needs the grammar. */
void dictionary_start(void);

/* Adds readings to a word, which is copied. Ends the program if memory runs out. */
void dictionary_add(const char *word, symbol_set symbols);

/* Knows regular inflections, and guesses at an unknown word, so the set is never empty. */
symbol_set dictionary_look_up(const char *word);

#endif
