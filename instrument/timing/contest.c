/*
 * contest.c - times several commands in turn, against the first.
 */
#include "contest.h"
#include "report.h"
#include "support/scratch.h"
#include "support/text.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>

static FILE *open_output(const char *path)
{
    FILE *file = fopen(path, "re");
    if (!file)
        die(EXIT_FAILURE, "cannot read %s: %s", path, strerror(errno));
    return file;
}

static bool same_bytes(const char *left_path, const char *right_path)
{
    FILE *left = open_output(left_path), *right = open_output(right_path);
    static char left_block[1 << 16], right_block[sizeof left_block];
    size_t size;
    bool same;
    do {
        size = fread(left_block, 1, sizeof left_block, left);
        same = fread(right_block, 1, sizeof right_block, right) == size &&
               memcmp(left_block, right_block, size) == 0;
    } while (same && size > 0);
    fclose(left);
    fclose(right);
    return same;
}

static const char *find_difference(const struct trial *expected, const struct trial *actual)
{
    if (actual->status != expected->status)
        return "status";
    if (!same_bytes(expected->out_path, actual->out_path))
        return "stdout";
    return same_bytes(expected->err_path, actual->err_path) ? NULL : "stderr";
}

static _Noreturn void die_of_failure(const struct contender *contender, const struct trial *trial)
{
    FILE *errors = open_output(trial->err_path);
    char line[1024];
    for (int shown = 0; shown < 10 && fgets(line, sizeof line, errors); shown++) {
        line[strcspn(line, "\n")] = '\0';
        complain("%s", line);
    }
    die(EXIT_FAILURE, "the %s run ended with %s", contender->label, report_status(trial->status));
}

const struct trial *contest_trial(const struct contest *contest, unsigned round, size_t contender)
{
    return &contest->trials[round * contest->count + contender];
}

static void run_turn(struct contest *contest, size_t turn)
{
    struct contender *contender = &contest->contenders[turn % contest->count];
    struct trial *trial = &contest->trials[turn];
    trial->out_path = scratch_path(turn == 0 ? "expected.out" : "actual.out");
    trial->err_path = scratch_path(turn == 0 ? "expected.err" : "actual.err");

    report_progress(contender->label, turn, contest->rounds * contest->count);
    trial_run(&contender->run, trial);
    report_progress_end();
    if (trial->status != 0 && !contest->may_fail)
        die_of_failure(contender, trial);

    struct result *result = &contender->result;
    struct stat output;
    result->output_bytes = stat(trial->out_path, &output) == 0 ? output.st_size : 0;
    result->peak_mb = fmax(result->peak_mb, trial->peak_mb);
    result->status = trial->status;
    if (turn > 0 && !contender->own_output && !result->difference)
        result->difference = find_difference(&contest->trials[0], trial);
}

static int by_value(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

enum figure { SECONDS, CPU_SECONDS, SPEEDUP, COST, ADOPTED };

static double figure_of(enum figure figure, const struct trial *trial, const struct trial *baseline)
{
    const double figures[] = {
        [SECONDS] = trial->seconds,
        [CPU_SECONDS] = trial->cpu_seconds,
        [SPEEDUP] = baseline->seconds / trial->seconds,
        [COST] = trial->cpu_seconds / baseline->cpu_seconds,
        [ADOPTED] = trial->adopted,
    };
    return figures[figure];
}

static struct spread spread_of(const struct contest *contest, size_t contender, enum figure figure)
{
    double *values = allocated(calloc(contest->rounds, sizeof *values));
    size_t count = 0;
    for (unsigned round = 0; round < contest->rounds; round++) {
        values[count] = figure_of(figure, contest_trial(contest, round, contender),
                                  contest_trial(contest, round, 0));
        count += isfinite(values[count]) != 0;
    }
    qsort(values, count, sizeof *values, by_value);
    struct spread spread = {NAN, NAN, NAN};
    if (count > 0)
        spread = (struct spread){(values[(count - 1) / 2] + values[count / 2]) / 2, values[0],
                                 values[count - 1]};
    free(values);
    return spread;
}

bool contest_run(struct contest *contest)
{
    size_t turns = contest->rounds * contest->count;
    contest->trials = allocated(calloc(turns, sizeof *contest->trials));
    for (size_t i = 0; i < contest->count; i++)
        contest->contenders[i].result = (struct result){0};
    for (size_t turn = 0; turn < turns; turn++)
        run_turn(contest, turn);

    bool same = true;
    for (size_t i = 0; i < contest->count; i++) {
        struct result *result = &contest->contenders[i].result;
        result->seconds = spread_of(contest, i, SECONDS);
        result->cpu_seconds = spread_of(contest, i, CPU_SECONDS);
        result->speedup = spread_of(contest, i, SPEEDUP);
        result->cost = spread_of(contest, i, COST);
        result->adopted = spread_of(contest, i, ADOPTED).median;
        same = same && !result->difference;
    }
    return same;
}
