/*
 * main.c - the loop of both parser harnesses: read some lines, then act on them.
 *
 * Sentences do not depend on each other, but a command changes how all later
 * ones parse, so the loop is only possibly parallel.
 */
#include "../number.h"
#include "engine.h"
#include "line.h"

#include <bop.h>
#include <errno.h>
#include <getopt.h>
#include <locale.h>
#include <string.h>

enum { DEFAULT_BATCH = 10, MAX_BATCH = 10000 };

static int word_limit = MAX_WORDS;

static bool parse_sentence(const struct line *line)
{
    struct words words;
    words_split(line->text, &words);
    if (words.count > word_limit)
        return line_refuse(
            line, "the sentence has %d words and the limit is %d; put one sentence on each line",
            words.count, word_limit);
    return words.count == 0 || engine_parse(line, &words);
}

static bool run_command(const struct line *line)
{
    char copy[MAX_LINE_BYTES + 1];
    (void)snprintf(copy, sizeof copy, "%s", line->text);
    char *rest;
    const char *name = strtok_r(copy, BLANKS, &rest);
    const char *arguments = rest + strspn(rest, BLANKS);
    if (name && strcasecmp(name, "limit") == 0)
        return line_set_number(line, arguments, 1, MAX_WORDS, &word_limit);
    return engine_command(line, name ? name : "", arguments);
}

static bool process(const struct line *line)
{
    switch (line->kind) {
    case LINE_SENTENCE:
        return parse_sentence(line);
    case LINE_COMMAND:
        return run_command(line);
    case LINE_TOO_LONG:
        return line_refuse(line, "longer than the limit of %d bytes; put one sentence on each line",
                           MAX_LINE_BYTES);
    case LINE_NOT_UTF8:
        return line_refuse(line, "not UTF-8; save the file in that encoding");
    case LINE_BINARY:
        break;
    }
    return line_refuse(line, "has a zero byte, so the file is binary or UTF-16; save it as UTF-8");
}

static bool process_all(struct input *input)
{
    bool accepted = true;
    size_t count;
    while ((count = input_read_batch(input)) > 0) {
        BeginPPR();
        for (size_t i = 0; i < count; i++)
            if (!process(&input->lines[i]))
                accepted = false;
        EndPPR();
    }
    return accepted;
}

static void print_usage(FILE *stream)
{
    (void)fprintf(stream,
                  "usage: %s [-n SENTENCES_PER_REGION] [FILE]\n"
                  "Parses one sentence a line, of at most %d words. These lines are commands:\n%s",
                  program_invocation_short_name, MAX_WORDS, engine_commands);
}

int main(int argc, char **argv)
{
    static const struct option options[] = {{"help", no_argument, NULL, 'h'}, {0}};
    int batch = DEFAULT_BATCH;
    int letter;
    while ((letter = getopt_long(argc, argv, "hn:", options, NULL)) == 'n')
        batch = number_option(letter, optarg, 1, MAX_BATCH);
    if (letter != -1 || argc - optind > 1) {
        print_usage(letter == 'h' ? stdout : stderr);
        return letter == 'h' ? EXIT_SUCCESS : EXIT_BAD_USAGE;
    }

    bool named = optind < argc && strcmp(argv[optind], "-") != 0;
    const char *name = named ? argv[optind] : "standard input";
    FILE *file = named ? fopen(name, "r") : stdin;
    if (!file)
        err(EXIT_FAILURE, "cannot open %s", name);
    if (!setlocale(LC_CTYPE, "C.UTF-8"))
        errx(EXIT_FAILURE, "the C.UTF-8 locale is not installed");
    struct input input;
    if (!input_open(&input, file, (size_t)batch))
        err(EXIT_FAILURE, "cannot hold %d lines", batch);

    bool accepted = engine_start() && process_all(&input);
    if (ferror(file))
        err(EXIT_FAILURE, "cannot read %s", name);
    if (fflush(stdout) != 0 || ferror(stdout))
        err(EXIT_FAILURE, "cannot write the output");
    input_close(&input);
    return accepted ? EXIT_SUCCESS : EXIT_FAILURE;
}
