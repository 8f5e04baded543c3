/*
 * replay.c - bop replay: runs a policy over a trace and scores its decisions.
 */
#include "commands.h"
#include "replay/sweep.h"
#include "support/options.h"
#include "support/text.h"

#include <float.h>

enum { REPORT_VERSION = 1 };

struct replay {
    struct policy_choice choice;
    struct trace trace;
    char *decisions;
    double accuracy;
};

static json_int_t count_speculated(const struct replay *replay, char outcome)
{
    json_int_t count = 0;
    for (size_t i = 0; i < replay->trace.length; i++)
        count += replay->decisions[i] == '1' && replay->trace.outcomes[i] == outcome;
    return count;
}

static void print_text(const struct replay *replay)
{
    const struct bop_policy *policy = replay->choice.policy;
    printf("policy     %s", text_printable(policy->name));
    for (size_t i = 0; i < policy->parameter_count; i++)
        printf(",%s=%.15g", text_printable(policy->parameters[i].name), replay->choice.values[i]);
    printf("\ndecisions  %s\n", replay->decisions);
    json_int_t failed = count_speculated(replay, '0');
    printf("instances  %zu, of which %lld speculated and %lld failed\n", replay->trace.length,
           count_speculated(replay, '1') + failed, failed);
    printf("accuracy   %.1f%%\n", 100 * replay->accuracy);
}

static json_t *to_json(const struct replay *replay)
{
    const struct bop_policy *policy = replay->choice.policy;
    json_t *parameters = json_object();
    for (size_t i = 0; i < policy->parameter_count; i++)
        json_object_set_new(parameters, policy->parameters[i].name,
                            json_real(replay->choice.values[i]));
    json_int_t failed = count_speculated(replay, '0');
    return allocated(json_pack("{si so so sI sI sI ss sf}", "version", REPORT_VERSION, "policy",
                               text_json(policy->name), "parameters", parameters, "instances",
                               (json_int_t)replay->trace.length, "speculated",
                               count_speculated(replay, '1') + failed, "failed", failed,
                               "decisions", replay->decisions, "accuracy", replay->accuracy));
}

/* These figures are not timings, so they keep their digits. */
static void print_exact_json(json_t *report)
{
    json_dumpf(report, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(DBL_DIG));
    putchar('\n');
    json_decref(report);
}

int command_replay(int argc, char **argv)
{
    bool json = false, search = false;
    const struct own_option options[] = {
        {"sweep", NULL, "search for the most accurate parameters, and use them", .flag = &search},
        {"json", NULL, "print JSON", .flag = &json},
        {0},
    };
    const struct syntax syntax = {
        .operands = "FILE",
        .description = "Runs a policy over a trace, a text of 1 (profitable) or 0 for each\n"
                       "instance, and prints its decisions and the share that were right.\n"
                       "FILE may be - for standard input. To record a trace, use\n"
                       "bop run --policy always --outcomes FILE PROGRAM.\n",
        .options = options,
        .settings = SETTING_BIT(SETTING_POLICY),
    };
    char **files = options_parse(&syntax, argc, argv);
    if (!files[0] || files[1])
        die(EXIT_USAGE, "name one trace, or - for standard input; see bop replay --help");

    struct settings settings;
    settings_capture();
    settings_load(&settings);
    struct replay replay = {.choice = settings.policy};
    if (!trace_read(files[0], &replay.trace))
        return EXIT_FAILURE;
    if (search)
        sweep(&replay.choice, &replay.trace);
    replay.decisions = allocated(malloc(replay.trace.length + 1));
    replay.accuracy = simulate(&replay.choice, &replay.trace, replay.decisions);
    if (json)
        print_exact_json(to_json(&replay));
    else
        print_text(&replay);
    free(replay.decisions);
    free(replay.trace.outcomes);
    return EXIT_SUCCESS;
}
