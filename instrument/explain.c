/*
 * explain.c - bop explain: what a program gained, and what stands in the way.
 */
#include "commands.h"
#include "explain/findings.h"
#include "support/options.h"
#include "support/scratch.h"
#include "support/text.h"

int command_explain(int argc, char **argv)
{
    const char *path = NULL;
    bool json = false;
    const struct own_option options[] = {
        {"output", "FILE", "write the report there, not to stderr", .text = &path},
        {"json", NULL, "write it as JSON", .flag = &json},
        {0},
    };
    const struct syntax syntax = {
        .operands = "PROGRAM [ARGUMENT...]",
        .description =
            "Runs PROGRAM once, with speculation, and then reports on each region: what it\n"
            "gained, what cost it time, and the change that would help. Build PROGRAM with\n"
            "-g for variables and lines. The exit status is the program's.\n",
        .options = options,
        .settings = TUNING_SETTINGS,
        .runs_program = true,
    };
    char **program = options_parse(&syntax, argc, argv);
    FILE *out = path ? scratch_create(path) : stderr;

    int log_file = log_create();
    struct ending ending = supervise(program);
    json_t *findings = findings_json(program, ending, log_read(log_file));
    if (json) {
        write_json(findings, out);
    } else {
        findings_print(findings, out);
        json_decref(findings);
    }
    if (path)
        scratch_close(out, path);
    supervise_end_alike(ending.status);
}
