/*
 * link-engine.c - sentences and commands for the link-grammar library.
 */
#include "engine.h"

#include <err.h>
#include <link-grammar/link-includes.h>
#include <strings.h>

enum { MAX_LINKAGES = 10000, MAX_NULLS = 10, DIAGRAM_WIDTH = 100 };

const char engine_commands[] = "  !limit WORDS     refuse longer sentences\n"
                               "  !linkages COUNT  compare at most this many parses\n"
                               "  !nulls COUNT     let a parse leave out this many words\n";

static Dictionary dictionary;
static int linkage_limit = 100;
static int null_limit = 1;

static void report_errors_only(lg_errinfo *message, void *data)
{
    (void)data;
    if (message->severity <= lg_Error)
        (void)fprintf(stderr, "link-grammar: %s", message->text);
}

bool engine_start(void)
{
    lg_error_set_handler(report_errors_only, NULL);
    dictionary = dictionary_create_lang("en");
    if (!dictionary)
        warnx("cannot load link-grammar's English dictionary; "
              "Debian has it in link-grammar-dictionaries-en");
    return dictionary != NULL;
}

/* The library keeps its timers in the options, so each sentence has options of its own. */
static Parse_Options create_options(void)
{
    Parse_Options options = parse_options_create();
    parse_options_set_verbosity(options, 0);
    parse_options_set_linkage_limit(options, linkage_limit);
    parse_options_set_max_null_count(options, null_limit);
    /* The result must not depend on time, chance or installed spelling dictionaries. */
    parse_options_set_max_parse_time(options, -1);
    parse_options_set_repeatable_rand(options, true);
    parse_options_set_spell_guess(options, 0);
    return options;
}

/* Returns the best parse's diagram, or NULL if there is none. */
static char *parse(const char *text, int *parses)
{
    Parse_Options options = create_options();
    Sentence sentence = sentence_create(text, dictionary);
    char *diagram = NULL;
    if (sentence_parse(sentence, options) > 0) {
        *parses = sentence_num_linkages_found(sentence);
        Linkage linkage = linkage_create(0, sentence, options);
        diagram = linkage_print_diagram(linkage, false, DIAGRAM_WIDTH);
        linkage_delete(linkage);
    }
    sentence_delete(sentence);
    parse_options_delete(options);
    return diagram;
}

bool engine_parse(const struct line *line, const struct words *words)
{
    (void)words; /* the library splits the sentence in its own way */
    int parses = 0;
    char *diagram = parse(line->text, &parses);
    if (!diagram) {
        printf("no parse: %s\n", line->text);
        return true;
    }
    printf("%d %s:%s", parses, parses > 1 ? "parses" : "parse", diagram);
    linkage_free_diagram(diagram);
    return true;
}

bool engine_command(const struct line *line, const char *name, const char *arguments)
{
    if (strcasecmp(name, "linkages") == 0)
        return line_set_number(line, arguments, 1, MAX_LINKAGES, &linkage_limit);
    if (strcasecmp(name, "nulls") == 0)
        return line_set_number(line, arguments, 0, MAX_NULLS, &null_limit);
    return line_refuse(line, "there is no command !%s; use !limit, !linkages or !nulls", name);
}
