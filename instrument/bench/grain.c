/*
 * grain.c - bop bench grain: speedup against the length of an instance, beside OpenMP,
 * and the cost of markers that do not speculate.
 */
#include "bench.h"

#include <math.h>

static const struct {
    const char *name;
    double seconds;
} grains[] = {{"1 µs", 1e-6}, {"2 µs", 2e-6},  {"10 µs", 1e-5}, {"100 µs", 1e-4},
              {"1 ms", 1e-3}, {"10 ms", 1e-2}, {"100 ms", 1e-1}};

enum { SEQUENTIAL, SPECULATIVE, OPENMP, ROWS };

static double measure_step_seconds(const struct bench *bench, const char *harness)
{
    int steps = bench->quick ? 10000000 : 100000000;
    struct trial trial = {.out_path = "/dev/null", .err_path = "/dev/null"};
    const char *const *argv = WORDS(harness, "-n1", text_format("-s%d", steps));
    trial_run(&(struct invocation){.argv = argv}, &trial);
    return trial.seconds / steps;
}

/* A multiple of the cores, so that the last instances leave none of them idle. */
static long count_instances(const struct bench *bench, double grain_seconds)
{
    double seconds = bench->quick ? 0.02 : 1;
    double least_per_core = bench->quick ? 1 : 10;
    return bench->cores * lround(fmax(least_per_core, seconds / grain_seconds / bench->cores));
}

static void sweep(struct bench *bench)
{
    const char *harness = bench_harness("grain/grain");
    const char *openmp = path_of_harness("grain/grain-openmp");
    const char *threads = text_format("OMP_NUM_THREADS=%u", bench->cores);
    double step_seconds = measure_step_seconds(bench, harness);
    const char *ticks[COUNT_OF(grains) + 1] = {0};
    double speedups[COUNT_OF(grains) * ROWS], *next_speedup = speedups;

    for (size_t i = 0; i < COUNT_OF(grains); i++) {
        long instances = count_instances(bench, grains[i].seconds);
        const char *count = text_format("-n%ld", instances);
        const char *steps = text_format("-s%.0f", ceil(grains[i].seconds / step_seconds));
        struct contender rows[ROWS] = {
            [SEQUENTIAL] = {.label = "sequential", .run = {.argv = WORDS(harness, count, steps)}},
            [SPECULATIVE] = {.label = "speculative",
                             .run = {.argv = WORDS(harness, count, steps), .speculative = true}},
            [OPENMP] = {.label = "OpenMP",
                        .run = {.argv = WORDS(openmp, count, steps), .env = WORDS(threads)}},
        };
        size_t row_count = openmp ? ROWS : OPENMP;
        bench_measure(bench, text_format("grain: %ld instances of %s", instances, grains[i].name),
                      rows, row_count);
        ticks[i] = grains[i].name;
        for (size_t row = SPECULATIVE; row < row_count; row++)
            *next_speedup++ = rows[row].result.speedup.median;
    }

    bench_chart(bench, "grain",
                &(struct chart){.style = CHART_LINES,
                                .title = text_format("out[i] = f(i) on %u cores", bench->cores),
                                .x_label = "length of an instance",
                                .y_label = "speedup",
                                .ticks = ticks,
                                .series = WORDS("bop", openmp ? "OpenMP" : NULL),
                                .values = speedups});
}

static void measure_markers(struct bench *bench)
{
    const char *harness = bench_harness("grain/marker");
    int instances = bench->quick ? 2000000 : 100000000;
    const char *count = text_format("-n%d", instances);
    struct contender rows[] = {
        {.label = "no markers", .run = {.argv = WORDS(harness, count, "-p")}},
        {.label = "without the library", .run = {.argv = WORDS(harness, count)}},
        {.label = "declined",
         .run = {.argv = WORDS(harness, count),
                 .env = WORDS("BOP_POLICY=never"),
                 .speculative = true}},
    };
    bench_measure(bench, text_format("markers: %d empty instances", instances), rows,
                  COUNT_OF(rows));

    double markers = 2.0 * instances, plain = rows[0].result.seconds.median;
    double absent_ns = 1e9 * (rows[1].result.seconds.median - plain) / markers;
    double declined_ns = 1e9 * (rows[2].result.seconds.median - plain) / markers;
    bench_print(bench,
                "  Each of an instance's two markers costs %.1f ns without the library, "
                "%.1f ns declined.\n",
                absent_ns, declined_ns);
    json_object_set_new(
        bench->report, "marker_ns",
        json_pack("{sf sf}", "without_library", absent_ns, "declined", declined_ns));
}

void bench_grain(struct bench *bench)
{
    sweep(bench);
    measure_markers(bench);
}
