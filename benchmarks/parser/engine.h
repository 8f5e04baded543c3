/*
 * engine.h - what the reading loop needs from a parser.
 *
 * chart-engine.c and link-engine.c each provide this interface. A function
 * that returns false has said why on stderr.
 */
#ifndef PARSER_ENGINE_H
#define PARSER_ENGINE_H

#include "words.h"

/* Describes the engine's commands, for --help. */
extern const char engine_commands[];

bool engine_start(void);

/* Parses a sentence, which has from 1 to MAX_WORDS words, and prints the result. */
bool engine_parse(const struct line *line, const struct words *words);

/* Runs the command `name`, given in any case. The loop handles !limit itself. */
bool engine_command(const struct line *line, const char *name, const char *arguments);

#endif
