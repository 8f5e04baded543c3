/*
 * bench.c - bop bench: runs the built-in benchmarks, which are in bench/.
 */
#include "bench/bench.h"
#include "commands.h"
#include "support/options.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { DEFAULT_ROUNDS = 3, REPORT_VERSION = 1 };

static const struct benchmark {
    const char *name;
    void (*run)(struct bench *bench);
    bool takes_file;
    const char *summary;
} benchmarks[] = {
    {"gzip", bench_gzip, true, "compression with zlib, beside pigz"},
    {"grain", bench_grain, false, "instances of 1 µs to 100 ms, beside OpenMP; marker cost"},
    {"parser", bench_parser, true, "a chart parser, and link-grammar"},
    {"policies", bench_policies, false, "the time, cost and accuracy of each policy"},
    {"scan", bench_scan, false, "scans, beside one-pass loops and OpenMP"},
};

static const char *describe(void)
{
    const char *text =
        "Times a benchmark, or all of them, with and without speculation, and checks\n"
        "that the output is the same. Each brings its own input.\n\nBenchmarks:\n";
    for (size_t i = 0; i < COUNT_OF(benchmarks); i++) {
        const struct benchmark *benchmark = &benchmarks[i];
        const char *usage =
            text_format("%s%s", benchmark->name, benchmark->takes_file ? " [FILE]" : "");
        text = text_format("%s  %-18s %s\n", text, usage, benchmark->summary);
    }
    return text;
}

static const struct benchmark *find_benchmark(const char *name)
{
    const char *names = "";
    for (size_t i = 0; i < COUNT_OF(benchmarks); i++) {
        if (strcmp(name, benchmarks[i].name) == 0)
            return &benchmarks[i];
        names = text_format("%s%s%s", names, i ? ", " : "", benchmarks[i].name);
    }
    die(EXIT_USAGE, "there is no benchmark \"%s\"; choose from %s", name, names);
}

/* Returns a path that no harness can take for an option. */
static const char *check_file(const struct benchmark *benchmark, char **files)
{
    if (!files[0])
        return NULL;
    if (!benchmark->takes_file || files[1])
        die(EXIT_USAGE, "bop bench %s takes %s file", benchmark->name,
            benchmark->takes_file ? "one" : "no");
    struct stat status;
    if (stat(files[0], &status) != 0 || access(files[0], R_OK) != 0)
        die(EXIT_FAILURE, "cannot read %s: %s", files[0], strerror(errno));
    if (!S_ISREG(status.st_mode))
        die(EXIT_FAILURE, "%s is not a regular file, and every round reads it again", files[0]);
    return files[0][0] == '-' ? text_format("./%s", files[0]) : files[0];
}

static void prepare_charts(const char *folder)
{
    chart_require_gnuplot();
    if ((mkdir(folder, 0777) != 0 && errno != EEXIST) ||
        access(text_format("%s/.", folder), W_OK) != 0)
        die(EXIT_FAILURE, "cannot write charts to %s: %s", folder, strerror(errno));
}

static unsigned count_cores(void)
{
    struct settings settings;
    settings_capture();
    settings_load(&settings);
    return settings.workers + 1;
}

int command_bench(int argc, char **argv)
{
    struct bench bench = {0};
    const struct own_option options[] = {
        {"rounds", "N", "run each command N times (default: 3)", .count = &bench.rounds},
        {"quick", NULL, "small inputs and one round: checks that it works", .flag = &bench.quick},
        {"json", NULL, "print JSON, with every sample", .flag = &bench.json},
        {"charts", "FOLDER", "also draw SVG charts there, with gnuplot", .text = &bench.charts},
        {0},
    };
    const struct syntax syntax = {.operands = "[BENCHMARK [FILE]]",
                                  .description = describe(),
                                  .options = options,
                                  .settings = TUNING_SETTINGS};
    char **operands = options_parse(&syntax, argc, argv);
    const struct benchmark *chosen = operands[0] ? find_benchmark(operands[0]) : NULL;
    if (chosen)
        bench.file = check_file(chosen, operands + 1);
    if (bench.charts)
        prepare_charts(bench.charts);
    if (!bench.rounds)
        bench.rounds = bench.quick ? 1 : DEFAULT_ROUNDS;
    bench.cores = count_cores();

    bench_print(&bench, "Cores: %u. Rounds: %u. Times are medians; CPU counts all processes.\n",
                bench.cores, bench.rounds);
    json_t *reports = json_array();
    for (size_t i = 0; i < COUNT_OF(benchmarks); i++) {
        if (chosen && chosen != &benchmarks[i])
            continue;
        bench.report = allocated(json_pack("{ss s[]}", "name", benchmarks[i].name, "contests"));
        benchmarks[i].run(&bench);
        json_array_append_new(reports, bench.report);
    }
    if (bench.json)
        print_json(json_pack("{si si sb so}", "version", REPORT_VERSION, "cores", (int)bench.cores,
                             "identical", !bench.differed, "benchmarks", reports));
    else
        json_decref(reports);
    if (bench.differed)
        complain("a run's output differed from its baseline's");
    return bench.differed ? EXIT_FAILURE : EXIT_SUCCESS;
}
