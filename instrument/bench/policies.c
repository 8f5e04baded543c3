/*
 * policies.c - bop bench policies: what each policy gains in time and costs in CPU time.
 *
 * The workloads follow Jiang and Shen, "Adaptive Software Speculation for
 * Enhancing the Cost-Efficiency of Behavior-Oriented Parallelization" (ICPP 2008).
 */
#include "accuracy.h"
#include "sample-text.h"
#include "sentences.h"

#define RELATIVE "sequential = 1"

struct workload {
    const char *label, *title;
    const char *const *command;
};

struct figures {
    struct comparison time, cost, product, wasted, accuracy;
};

static void add_figures(struct figures *figures, const char *label, const struct contender *rows)
{
    double *time = comparison_add_row(&figures->time, label);
    double *cost = comparison_add_row(&figures->cost, label);
    double *product = comparison_add_row(&figures->product, label);
    double *wasted = comparison_add_row(&figures->wasted, label);
    for (size_t i = 0; i < COMPARED_POLICIES; i++) {
        const struct result *result = &rows[1 + i].result;
        time[i] = 1 / result->speedup.median;
        cost[i] = result->cost.median;
        product[i] = time[i] * cost[i];
        wasted[i] = (cost[i] - 1) * rows[0].result.cpu_seconds.median;
    }
}

static void measure(struct bench *bench, const struct workload *workload, struct figures *figures)
{
    const char *settings[COMPARED_POLICIES][2] = {0};
    struct contender rows[1 + COMPARED_POLICIES] = {
        {.label = "sequential", .run = {.argv = workload->command}}};
    for (size_t i = 0; i < COMPARED_POLICIES; i++) {
        settings[i][0] = text_format("BOP_POLICY=%s", compared_policies[i]);
        rows[1 + i] = (struct contender){
            .label = compared_policies[i],
            .run = {.argv = workload->command, .env = settings[i], .speculative = true}};
    }
    bench_measure(bench, text_format("%s: %s", workload->label, workload->title), rows,
                  COUNT_OF(rows));
    add_figures(figures, workload->label, rows);
    accuracy_record(&figures->accuracy, workload->label, workload->command);
}

static void measure_all(struct bench *bench, struct figures *figures)
{
    const char *gzip = bench_harness("gzip/gzip");
    const char *text = sample_text(bench->quick ? 500000 : 12800000);
    const char *parser = bench_harness("parser/parser");
    const char *sentences =
        sentences_with_commands(sentences_generate(bench->quick ? 20 : 600, CHART_PARSER_CLAUSES));
    const char *reduction = bench_harness("reduction/reduction");
    const char *instances = bench->quick ? "-n20" : "-n600";
    const struct workload workloads[] = {
        {"gz 1.6M", "gzip, blocks of 1.6 MB", WORDS(gzip, "-b", "1600000", text)},
        {"gz 320K", "gzip, blocks of 320 KB", WORDS(gzip, "-b", "320000", text)},
        {"gz 192K", "gzip, blocks of 192 KB", WORDS(gzip, "-b", "192000", text)},
        {"parse 50", "50 sentences per region, with commands", WORDS(parser, "-n50", sentences)},
        {"parse 10", "10 sentences per region, with commands", WORDS(parser, "-n10", sentences)},
        {"parse 2", "2 sentences per region, with commands", WORDS(parser, "-n2", sentences)},
        {"sum 0", "reduction, no dependence", WORDS(reduction, instances, "-d0")},
        {"sum 10", "reduction, 10% dependence", WORDS(reduction, instances, "-d10")},
        {"sum 50", "reduction, 50% dependence", WORDS(reduction, instances, "-d50")},
        {"sum 90", "reduction, 90% dependence", WORDS(reduction, instances, "-d90")},
        {"phases", "reduction, 50% dependence in phases of 100",
         WORDS(reduction, instances, "-d50", "-p200")},
    };
    for (size_t i = 0; i < COUNT_OF(workloads); i++)
        measure(bench, &workloads[i], figures);
}

void bench_policies(struct bench *bench)
{
    struct figures figures = {
        .time = {.name = "time", .title = "Finishing time", .unit = RELATIVE},
        .cost = {.name = "cost", .title = "Cost: CPU time of all processes", .unit = RELATIVE},
        .product = {.name = "time_x_cost", .title = "Time multiplied by cost", .unit = RELATIVE},
        .wasted = {.name = "wasted_cpu",
                   .title = "Wasted CPU time: cost above sequential",
                   .unit = "seconds",
                   .summed = true},
        .accuracy = {.name = "recorded_accuracy",
                     .title = "Accuracy on recorded traces",
                     .unit = "share of instances"},
    };
    measure_all(bench, &figures);
    comparison_report(bench, &figures.time);
    comparison_report(bench, &figures.cost);
    comparison_report(bench, &figures.product);
    comparison_report(bench, &figures.wasted);
    accuracy_report(bench, &figures.accuracy);
}
