/*
 * run.c - bop run: becomes the program, with the library preloaded.
 */
#include "commands.h"
#include "log/timeline.h"
#include "support/launch.h"
#include "support/options.h"
#include "support/scratch.h"
#include "support/supervise.h"
#include "support/text.h"

#include <errno.h>
#include <unistd.h>

static _Noreturn void run_traced(char **program, const char *path)
{
    FILE *trace = scratch_create(path);
    int log_file = log_create();
    int status = supervise(program).status;
    const struct log *log = log_read(log_file);
    timeline_write(log, trace);
    scratch_close(trace, path);
    if (log->is_full)
        complain("the log of events filled up, so %s ends before the program did", path);
    supervise_end_alike(status);
}

int command_run(int argc, char **argv)
{
    const char *trace_path = NULL;
    const struct own_option options[] = {
        {"trace", "FILE", "write a timeline there, for Perfetto", .text = &trace_path},
        {0},
    };
    const struct syntax syntax = {
        .operands = "PROGRAM [ARGUMENT...]",
        .description =
            "Runs PROGRAM with its marked regions in parallel. It replaces this process,\n"
            "so the pid, signals and exit status are its own. Programs that it starts\n"
            "inherit the library and the settings. With --trace it runs as a child, which\n"
            "gets this process's signals and gives it its exit status.\n",
        .options = options,
        .settings = ALL_SETTINGS,
        .runs_program = true,
    };
    char **program = options_parse(&syntax, argc, argv);

    launch_check(program[0]);
    if (trace_path)
        run_traced(program, trace_path);
    launch_preload();
    execvp(program[0], program);
    launch_fail(program[0], errno);
}
