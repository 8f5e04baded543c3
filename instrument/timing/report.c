/*
 * report.c - shows a contest: its progress, its table and its JSON.
 */
#include "report.h"
#include "support/text.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>
#include <sys/wait.h>

/* A ratio this close to 1 is shown as neither a gain nor a loss. */
static const double EVEN = 0.05;

void report_progress(const char *label, size_t done, size_t total)
{
    static const char bar[] = "####################";
    const int width = sizeof bar - 1;
    if (is_terminal(stderr))
        fprintf(stderr, "  [%-*.*s] %zu/%zu %.40s", width, (int)(width * done / total), bar,
                done + 1, total, text_printable(label));
}

void report_progress_end(void)
{
    if (is_terminal(stderr))
        fputs("\r\033[K", stderr);
}

const char *report_status(int status)
{
    if (WIFSIGNALED(status))
        return text_format("signal %d (%s)", WTERMSIG(status), strsignal(WTERMSIG(status)));
    return text_format("status %d", WEXITSTATUS(status));
}

void report_title(const char *title)
{
    puts(text_paint(stdout, BOLD, text_printable(title)));
    fflush(stdout);
}

static const char *describe_output(const struct contender *contender, bool is_baseline)
{
    if (contender->result.difference)
        return text_paint(stdout, RED, text_format("%s DIFFERS", contender->result.difference));
    return is_baseline ? "baseline" : contender->own_output ? "its own" : "identical";
}

static void print_row(const struct contender *contender, bool is_baseline, int label_width)
{
    const struct result *result = &contender->result;
    const struct spread *speedup = &result->speedup;
    const char *colour = speedup->median > 1 + EVEN   ? GREEN
                         : speedup->median < 1 - EVEN ? YELLOW
                                                      : NULL;
    printf("  %-*s %8.3f s %s %-11s %5.2fx %7s  %s\n", label_width,
           text_printable(contender->label), result->seconds.median,
           text_paint(stdout, colour, text_format("%7.2fx", speedup->median)),
           is_baseline ? "" : text_format("(%.2f-%.2f)", speedup->lowest, speedup->highest),
           result->cost.median,
           isnan(result->adopted) ? "-" : text_format("%.0f%%", 100 * result->adopted),
           describe_output(contender, is_baseline));
}

void report_table(const struct contest *contest)
{
    int label_width = 11;
    for (size_t i = 0; i < contest->count; i++)
        label_width = MAX(label_width, (int)strlen(contest->contenders[i].label));
    printf("  %-*s %10s %8s %-11s %6s %7s  %s\n", label_width, "", "time", "speedup", "(range)",
           "CPU", "adopted", "output");
    for (size_t i = 0; i < contest->count; i++)
        print_row(&contest->contenders[i], i == 0, label_width);
    fflush(stdout);
}

static json_t *number_json(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
}

static json_t *spread_json(struct spread spread)
{
    return json_pack("{so so so}", "median", number_json(spread.median), "lowest",
                     number_json(spread.lowest), "highest", number_json(spread.highest));
}

static json_t *samples_json(const struct contest *contest, size_t contender)
{
    json_t *samples = json_array();
    for (unsigned round = 0; round < contest->rounds; round++) {
        const struct trial *trial = contest_trial(contest, round, contender);
        json_array_append_new(samples, json_pack("{sf sf}", "seconds", trial->seconds,
                                                 "cpu_seconds", trial->cpu_seconds));
    }
    return samples;
}

static json_t *contender_json(const struct contest *contest, size_t index)
{
    const struct contender *contender = &contest->contenders[index];
    const struct result *result = &contender->result;
    json_t *object = json_object();
    json_object_set_new(object, "label", text_json(contender->label));
    json_object_set_new(object, "command", text_json_list(contender->run.argv));
    json_object_set_new(object, "seconds", spread_json(result->seconds));
    json_object_set_new(object, "cpu_seconds", spread_json(result->cpu_seconds));
    json_object_set_new(object, "speedup", spread_json(result->speedup));
    json_object_set_new(object, "cost", spread_json(result->cost));
    json_object_set_new(object, "peak_mb", number_json(result->peak_mb));
    json_object_set_new(object, "adopted", number_json(result->adopted));
    json_object_set_new(object, "output_bytes", json_integer((json_int_t)result->output_bytes));
    json_object_set_new(object, "identical",
                        contender->own_output ? json_null() : json_boolean(!result->difference));
    json_object_set_new(object, "difference",
                        result->difference ? json_string(result->difference) : json_null());
    json_object_set_new(object, "samples", samples_json(contest, index));
    return object;
}

json_t *report_json(const struct contest *contest)
{
    json_t *results = json_array();
    for (size_t i = 0; i < contest->count; i++)
        json_array_append_new(results, contender_json(contest, i));
    return allocated(json_pack("{so si so}", "title", text_json(contest->title), "rounds",
                               (int)contest->rounds, "results", results));
}
