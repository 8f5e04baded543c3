/*
 * run.c - bop run: becomes the program, with the library preloaded.
 */
#include "commands.h"
#include "support/launch.h"
#include "support/options.h"

#include <errno.h>
#include <unistd.h>

int command_run(int argc, char **argv)
{
    static const struct syntax syntax = {
        .operands = "PROGRAM [ARGUMENT...]",
        .description =
            "Runs PROGRAM with its marked regions in parallel. It replaces this process,\n"
            "so the pid, signals and exit status are its own. Programs that it starts\n"
            "inherit the library and the settings.\n",
        .settings = ALL_SETTINGS,
        .runs_program = true,
    };
    char **program = options_parse(&syntax, argc, argv);

    launch_check(program[0]);
    launch_preload();
    execvp(program[0], program);
    launch_fail(program[0], errno);
}
