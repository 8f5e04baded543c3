/*
 * sentences.h - input for the parser harnesses. Each function returns a scratch file's path.
 */
#ifndef BOP_SENTENCES_H
#define BOP_SENTENCES_H

enum { CHART_PARSER_CLAUSES = 3, SENTENCES_PER_COMMAND = 100, SHORT_SENTENCE_BYTES = 120 };

/* `count` lines, the same on every machine. A clause has about 14 words. */
const char *sentences_generate(int count, int clauses);

/* A copy with commands among the lines, each of which adds a word to the chart parser. */
const char *sentences_with_commands(const char *source);

/* The first `count` short sentences, without commands. NULL if there is none. */
const char *sentences_excerpt(const char *source, int count);

#endif
