/*
 * main.c - the bop command: picks a subcommand.
 */
#include "commands.h"
#include "support/options.h"
#include "support/text.h"

#include <errno.h>
#include <string.h>

static const struct {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary;
} commands[] = {
    {"run", command_run, "run a program with its marked regions in parallel"},
    {"explain", command_explain, "tell what a program gained, and what stands in the way"},
    {"replay", command_replay, "run a policy over a trace of outcomes"},
    {"compare", command_compare, "time a program with and without speculation"},
    {"bench", command_bench, "time the built-in benchmarks"},
};

static void print_help(FILE *out)
{
    fputs("Usage: bop COMMAND [OPTION...] [ARGUMENT...]\n"
          "Runs the marked regions of a sequential program in parallel, with the same result.\n"
          "\nCommands:\n",
          out);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(out, "  %-9s %s\n", commands[i].name, commands[i].summary);
    fputs("\nOptions:\n"
          "  -h, --help     show this help; bop COMMAND --help describes a command\n"
          "  -V, --version  show the version\n",
          out);
}

static int dispatch(int argc, char **argv)
{
    if (argc == 0) {
        print_help(stderr);
        return EXIT_USAGE;
    }
    if (strcmp(argv[0], "--help") == 0 || strcmp(argv[0], "-h") == 0) {
        print_help(stdout);
        return EXIT_SUCCESS;
    }
    if (strcmp(argv[0], "--version") == 0 || strcmp(argv[0], "-V") == 0) {
        puts("bop " PACKAGE_VERSION);
        return EXIT_SUCCESS;
    }
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (strcmp(argv[0], commands[i].name) == 0)
            return commands[i].run(argc, argv);
    die(EXIT_USAGE, "there is no %s \"%s\"; see bop --help",
        argv[0][0] == '-' ? "option" : "command", argv[0]);
}

int main(int argc, char **argv)
{
    int status = dispatch(argc - 1, argv + 1);
    if (fflush(stdout) != 0 || ferror(stdout))
        die(EXIT_FAILURE, "cannot write the output: %s", strerror(errno));
    return status;
}
