/*
 * scan.c - bop bench scan: each workload, light and heavy, small and large.
 *
 * A time is that of the whole process. A light form is over sooner than its
 * input can be generated, so it is computed many times in one run.
 */
#include "bench.h"

#include <string.h>
#include <sys/param.h>

enum form { LIGHT_SMALL, LIGHT_LARGE, HEAVY_SMALL, HEAVY_LARGE, FORM_COUNT };
enum { SPECULATIVE_ROW = 2, MAX_ROWS = 6, MAX_ARGUMENTS = 8, QUICK_DIVISOR = 50 };

static const char *const form_names[] = {"light, small", "light, large", "heavy, small",
                                         "heavy, large", NULL};

/* Which rows a workload has beyond the first three. */
enum { TWO_PASSES = 1, OPENMP = 2, UNCOMPACTED = 4 };

/* A small light input fits in a core's cache, and a large one in no cache. */
static const struct workload {
    const char *name;
    unsigned rivals;
    unsigned sizes[FORM_COUNT];
    unsigned light_repeats[HEAVY_SMALL];
} workloads[] = {
    {"prefix-sum", TWO_PASSES | OPENMP, {20000, 4000000, 40000, 320000}, {16000, 200}},
    {"bank", TWO_PASSES, {10000, 2000000, 20000, 160000}, {5000, 100}},
    {"tiered-bank", 0, {10000, 2000000, 20000, 160000}, {12000, 140}},
    {"delete-threes", TWO_PASSES | OPENMP, {20000, 4000000, 40000, 320000}, {10000, 180}},
    {"carry-add", 0, {10000, 2000000, 20000, 160000}, {10000, 180}},
    {"compact", TWO_PASSES | OPENMP | UNCOMPACTED, {20000, 4000000, 84000, 670000}, {10000, 160}},
    {"quicksort", OPENMP, {20000, 10000000, 40000, 320000}, {120, 2}},
    {"converge", OPENMP, {20000, 4000000, 6000, 46000}, {500, 10}},
    {"matrix-chain", TWO_PASSES, {1250, 250000, 2500, 20000}, {2000, 40}},
};

/* The rows of one workload in one form. */
struct table {
    const char *workload, *size, *repeats;
    bool heavy;
    size_t count;
    struct contender rows[MAX_ROWS];
    const char *commands[MAX_ROWS][MAX_ARGUMENTS];
};

static struct invocation *add_row(struct table *table, const char *label, const char *option)
{
    const char *words[MAX_ARGUMENTS] = {bench_harness("scan/scan"),
                                        table->workload,
                                        table->size,
                                        table->repeats,
                                        "--digest",
                                        option,
                                        table->heavy ? "--heavy" : NULL};
    struct contender *row = &table->rows[table->count];
    row->label = label;
    row->run.argv = memcpy(table->commands[table->count++], words, sizeof words);
    return &row->run;
}

/* Returns the speedup under speculation. */
static double measure(struct bench *bench, const struct workload *workload, enum form form)
{
    bool heavy = form >= HEAVY_SMALL;
    unsigned size = MAX(workload->sizes[form] / (bench->quick ? QUICK_DIVISOR : 1), 1);
    unsigned repeats = heavy || bench->quick ? 1 : workload->light_repeats[form];
    struct table table = {.workload = workload->name,
                          .size = text_format("--size=%u", size),
                          .repeats = text_format("--repeat=%u", repeats),
                          .heavy = heavy};

    add_row(&table, "one-pass loop", "--method=loop");
    add_row(&table, "markers, no runtime", "--method=scan");
    add_row(&table, "speculative", "--method=scan")->speculative = true;
    if (form == LIGHT_SMALL && workload->rivals & TWO_PASSES)
        add_row(&table, "speculative, two passes", "--shape=tree")->speculative = true;
    if (heavy && workload->rivals & UNCOMPACTED)
        add_row(&table, "speculative, uncompacted", "--method=uncompacted")->speculative = true;
#ifdef SCAN_HAS_OPENMP
    const char *const threads[] = {text_format("OMP_NUM_THREADS=%u", bench->cores), NULL};
    if (workload->rivals & OPENMP)
        add_row(&table, "OpenMP", "--method=openmp")->env = threads;
#endif

    const char *title = text_format("scan %s, %s: %u elements%s", workload->name, form_names[form],
                                    size, repeats > 1 ? text_format(", %u times", repeats) : "");
    bench_measure(bench, title, table.rows, table.count);
    return table.rows[SPECULATIVE_ROW].result.speedup.median;
}

static void summarise(const struct bench *bench, const double *speedups)
{
    const char *names[COUNT_OF(workloads) + 1] = {NULL};
    bench_print(bench, "\nscan: speculation against the one-pass loop\n  %-13s", "");
    for (enum form form = 0; form < FORM_COUNT; form++)
        bench_print(bench, " %13s", form_names[form]);
    for (size_t i = 0; i < COUNT_OF(workloads); i++) {
        names[i] = workloads[i].name;
        bench_print(bench, "\n  %-13s", names[i]);
        for (enum form form = 0; form < FORM_COUNT; form++)
            bench_print(bench, " %12.2fx", speedups[i * FORM_COUNT + form]);
    }
    bench_print(bench, "\n");
    bench_chart(bench, "scan",
                &(struct chart){.style = CHART_BARS,
                                .title = "Scans under speculation",
                                .x_label = "workload",
                                .y_label = "speedup over the one-pass loop",
                                .ticks = names,
                                .series = form_names,
                                .values = speedups});
}

void bench_scan(struct bench *bench)
{
    double speedups[COUNT_OF(workloads) * FORM_COUNT];
    for (size_t i = 0; i < COUNT_OF(workloads); i++)
        for (enum form form = 0; form < FORM_COUNT; form++)
            speedups[i * FORM_COUNT + form] = measure(bench, &workloads[i], form);
    summarise(bench, speedups);
}
