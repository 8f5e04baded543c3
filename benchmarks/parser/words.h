/*
 * words.h - splits a sentence into words as the dictionary spells them.
 */
#ifndef PARSER_WORDS_H
#define PARSER_WORDS_H

#include "line.h"

struct words {
    int count;                   /* may exceed MAX_WORDS */
    const char *list[MAX_WORDS]; /* the first words; they point into `spelling` */
    /* A letter of two bytes can have a small form of three. */
    char spelling[2 * MAX_LINE_BYTES];
};

/* `text` is valid UTF-8 of at most MAX_LINE_BYTES. Drops capitals, accents and punctuation. */
void words_split(const char *text, struct words *words);

#endif
