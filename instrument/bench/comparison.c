/*
 * comparison.c - one figure for each policy on each workload: a table, JSON and a chart.
 */
#include "comparison.h"
#include "timing/report.h"

#include <assert.h>

enum { LABEL_WIDTH = 12, VALUE_WIDTH = 16 };

const char *const compared_policies[] = {"always", "last-value", "decayed-history", "payoff", NULL};

double *comparison_add_row(struct comparison *comparison, const char *label)
{
    assert(comparison->row_count < MAX_COMPARED_ROWS);
    comparison->labels[comparison->row_count] = label;
    return &comparison->values[COMPARED_POLICIES * comparison->row_count++];
}

static void report_heading(const struct bench *bench, const struct comparison *comparison)
{
    if (bench->json)
        return;
    putchar('\n');
    report_title(text_format("%s (%s)", comparison->title, comparison->unit));
    printf("  %*s", LABEL_WIDTH, "");
    for (size_t i = 0; i < COMPARED_POLICIES; i++)
        printf(" %*s", VALUE_WIDTH, compared_policies[i]);
    putchar('\n');
}

static void report_row(const struct bench *bench, json_t *table, const char *label,
                       const double *values)
{
    json_t *row = json_object();
    bench_print(bench, "  %-*s", LABEL_WIDTH, label);
    for (size_t i = 0; i < COMPARED_POLICIES; i++) {
        bench_print(bench, " %*.3f", VALUE_WIDTH, values[i]);
        json_object_set_new(row, compared_policies[i], json_real(values[i]));
    }
    bench_print(bench, "\n");
    json_object_set_new(table, label, row);
}

void comparison_report(struct bench *bench, const struct comparison *comparison)
{
    json_t *table = json_object();
    double summary[COMPARED_POLICIES] = {0};
    report_heading(bench, comparison);
    for (size_t row = 0; row < comparison->row_count; row++) {
        const double *values = &comparison->values[COMPARED_POLICIES * row];
        report_row(bench, table, comparison->labels[row], values);
        for (size_t i = 0; i < COMPARED_POLICIES; i++)
            summary[i] += comparison->summed ? values[i] : values[i] / comparison->row_count;
    }
    report_row(bench, table, comparison->summed ? "total" : "mean", summary);
    json_object_set_new(bench->report, comparison->name, table);

    const struct chart chart = {.style = CHART_BARS,
                                .title = comparison->title,
                                .y_label = comparison->unit,
                                .ticks = comparison->labels,
                                .series = compared_policies,
                                .values = comparison->values};
    bench_chart(bench, text_format("policies-%s", comparison->name), &chart);
}
