/*
 * services.c - what every benchmark uses to measure and report.
 */
#include "bench.h"
#include "timing/report.h"

#include <stdarg.h>

const char *bench_harness(const char *name)
{
    const char *path = path_of_harness(name);
    if (!path)
        die(EXIT_FAILURE, "cannot find the harness %s; reinstall bop", name);
    return path;
}

void bench_measure(struct bench *bench, const char *title, struct contender *rows, size_t count)
{
    struct contest contest = {
        .title = title, .contenders = rows, .count = count, .rounds = bench->rounds};
    if (!bench->json) {
        putchar('\n');
        report_title(title);
    }
    if (!contest_run(&contest))
        bench->differed = true;
    if (!bench->json)
        report_table(&contest);
    json_array_append_new(json_object_get(bench->report, "contests"), report_json(&contest));
    free(contest.trials);
}

void bench_print(const struct bench *bench, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!bench->json)
        vprintf(format, arguments);
    va_end(arguments);
}

void bench_chart(const struct bench *bench, const char *name, const struct chart *chart)
{
    if (!bench->charts)
        return;
    const char *path = text_format("%s/%s.svg", bench->charts, name);
    chart_draw(chart, path);
    bench_print(bench, "\nChart: %s\n", text_printable(path));
}
