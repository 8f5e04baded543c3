/*
 * accuracy.c - how often each policy decides rightly, on recorded and on seeded traces.
 */
#include "accuracy.h"
#include "replay/simulate.h"

#include <sys/stat.h>
#include <unistd.h>

enum { SEEDED_LENGTH = 20000 };

static const struct phases {
    const char *label;
    double mean_length;
    double noise; /* the chance that an instance goes against its phase */
} seeded[] = {
    {"20", 20, 0},   {"20, noisy", 20, 0.1},   {"100", 100, 0}, {"100, noisy", 100, 0.1},
    {"500", 500, 0}, {"500, noisy", 500, 0.1},
};

static void score(struct comparison *comparison, const char *label, const struct trace *trace)
{
    double *row = comparison_add_row(comparison, label);
    for (size_t i = 0; i < COMPARED_POLICIES; i++) {
        struct policy_choice choice;
        char why[256];
        if (!policy_choose(compared_policies[i], &choice, why, sizeof why))
            die(EXIT_FAILURE, "%s", why);
        row[i] = simulate(&choice, trace, NULL);
    }
}

void accuracy_record(struct comparison *recorded, const char *label, const char *const *command)
{
    const char *path = scratch_path("outcomes.txt");
    const struct invocation invocation = {
        .argv = command,
        .env = WORDS("BOP_POLICY=always", text_format("BOP_OUTCOMES=%s", path)),
        .speculative = true};
    struct trial trial = {.out_path = "/dev/null", .err_path = "/dev/null"};
    unlink(path);
    trial_run(&invocation, &trial);

    struct stat status;
    struct trace trace;
    bool more_than_a_newline = stat(path, &status) == 0 && status.st_size > 1;
    if (more_than_a_newline && trace_read(path, &trace)) {
        score(recorded, label, &trace);
        free(trace.outcomes);
    }
}

static void score_seeded(struct comparison *comparison, const struct phases *phases)
{
    char outcomes[SEEDED_LENGTH + 1] = "";
    unsigned short seed[3] = {1, 2, 3};
    bool profitable = true;
    for (size_t i = 0; i < SEEDED_LENGTH; i++) {
        profitable ^= erand48(seed) < 1 / phases->mean_length;
        outcomes[i] = profitable != (erand48(seed) < phases->noise) ? '1' : '0';
    }
    score(comparison, phases->label, &(struct trace){outcomes, SEEDED_LENGTH});
}

void accuracy_report(struct bench *bench, const struct comparison *recorded)
{
    if (recorded->row_count > 0)
        comparison_report(bench, recorded);
    else
        bench_print(bench, "\nNo traces were recorded, since nothing was speculated.\n");

    struct comparison phases = {.name = "seeded_accuracy",
                                .title = "Accuracy on seeded traces, by mean phase length",
                                .unit = recorded->unit};
    for (size_t i = 0; i < COUNT_OF(seeded); i++)
        score_seeded(&phases, &seeded[i]);
    comparison_report(bench, &phases);
    bench_print(bench, "\nOn traces of their own, which are not reproduced here, Jiang and Shen "
                       "report\n81.6%% for last-value and 85.6%% for decayed-history.\n");
}
