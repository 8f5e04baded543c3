/*
 * options.c - reads a subcommand's options and prints its help, from one description.
 */
#include "options.h"
#include "text.h"

#include <assert.h>
#include <getopt.h>
#include <limits.h>
#include <string.h>

/* What getopt_long returns for a long option: one of these, plus an index. */
enum { MAX_OWN = 16, FIRST_OWN = 256, FIRST_SETTING = FIRST_OWN + MAX_OWN };

static void print_option(const char *name, const char *argument, const char *help)
{
    printf("  %-18s %s\n", text_format("--%s %s", name, argument ? argument : ""), help);
}

static void print_help(const struct syntax *syntax, const char *command)
{
    printf("Usage: bop %s [OPTION...] %s\n%s\nOptions:\n", command, syntax->operands,
           syntax->description);
    for (const struct own_option *own = syntax->options; own->name; own++)
        print_option(own->name, own->argument, own->help);
    for (enum setting_id id = 0; id < SETTING_COUNT; id++) {
        const struct setting *setting = &setting_table[id];
        if (syntax->settings & SETTING_BIT(id))
            print_option(setting->option, setting->argument, setting->help);
    }
    print_option("help", NULL, "show this help");
}

static struct option long_option(const char *name, const char *argument, int code)
{
    return (struct option){name, argument ? required_argument : no_argument, NULL, code};
}

static void list_options(const struct syntax *syntax, struct option *list)
{
    for (int i = 0; syntax->options[i].name; i++) {
        assert(i < MAX_OWN);
        *list++ = long_option(syntax->options[i].name, syntax->options[i].argument, FIRST_OWN + i);
    }
    for (int id = 0; id < SETTING_COUNT; id++)
        if (syntax->settings & SETTING_BIT(id))
            *list++ = long_option(setting_table[id].option, setting_table[id].argument,
                                  FIRST_SETTING + id);
    *list = long_option("help", NULL, 'h');
}

static void take_own(const struct own_option *own, const char *text)
{
    if (own->flag) {
        *own->flag = true;
    } else if (own->text) {
        *own->text = text;
    } else {
        unsigned long count = strtoul(text, NULL, 10);
        if (text[strspn(text, "0123456789")] || count < 1 || count > MAX_COUNT)
            die(EXIT_USAGE, "--%s=%s: expected a whole number from 1 to %d", own->name, text,
                MAX_COUNT);
        *own->count = count;
    }
}

static void take_setting(enum setting_id id, const char *argument)
{
    const struct setting *setting = &setting_table[id];
    const char *text = setting->argument ? argument : setting->implied;
    char value[PATH_MAX], why[512] = "the value is too long";
    struct settings checked = {0};
    if (!setting_anchor(id, text, value, sizeof value) ||
        !setting->parse(value, &checked, why, sizeof why))
        die(EXIT_USAGE, "--%s=%s: %s", setting->option, text, why);
    setenv(setting->variable, value, true);
}

static _Noreturn void refuse(int code, char **argv)
{
    const char *word = argv[optind - 1];
    if (code == ':')
        die(EXIT_USAGE, "%s needs a value; see bop %s --help", word, argv[0]);
    if (optopt >= FIRST_OWN)
        die(EXIT_USAGE, "%s: that option takes no value; see bop %s --help", word, argv[0]);
    die(EXIT_USAGE, "there is no option \"%s\"; see bop %s --help",
        optopt ? text_format("-%c", optopt) : word, argv[0]);
}

char **options_parse(const struct syntax *syntax, int argc, char **argv)
{
    struct option list[MAX_OWN + SETTING_COUNT + 2] = {0};
    list_options(syntax, list);

    int code;
    while ((code = getopt_long(argc, argv, syntax->runs_program ? "+:h" : ":h", list, NULL)) >= 0) {
        if (code >= FIRST_SETTING) {
            take_setting(code - FIRST_SETTING, optarg);
        } else if (code >= FIRST_OWN) {
            take_own(&syntax->options[code - FIRST_OWN], optarg);
        } else if (code == 'h') {
            print_help(syntax, argv[0]);
            exit(EXIT_SUCCESS);
        } else {
            refuse(code, argv);
        }
    }
    if (syntax->runs_program && !argv[optind])
        die(EXIT_USAGE, "name a program to run; see bop %s --help", argv[0]);
    return argv + optind;
}
