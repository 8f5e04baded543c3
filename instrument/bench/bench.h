/*
 * bench.h - what a benchmark of `bop bench` is, and what it can use.
 *
 * A benchmark is one function, in a file of its own, listed in ../bench.c:
 *
 *     const char *harness = bench_harness("gzip/gzip");
 *     struct contender rows[] = {
 *         {.label = "sequential", .run = {.argv = WORDS(harness, file)}},
 *         {.label = "speculative", .run = {.argv = WORDS(harness, file), .speculative = true}},
 *     };
 *     bench_measure(bench, "gzip", rows, COUNT_OF(rows));
 *
 * Input that it generates goes to a scratch_path(). It ends the command on an error.
 */
#ifndef BOP_BENCH_H
#define BOP_BENCH_H

#include "support/paths.h"
#include "support/scratch.h"
#include "support/text.h"
#include "timing/chart.h"
#include "timing/contest.h"

struct bench {
    const char *file;   /* the user's input, a readable regular file, or NULL */
    bool quick;         /* use small inputs: a check that it works, not a measurement */
    bool json;          /* print nothing; the report follows at the end */
    const char *charts; /* the folder for charts, or NULL */
    unsigned rounds;
    unsigned cores; /* the workers and home: the number of threads that a rival should get */
    json_t *report; /* this benchmark's JSON object, for facts of its own */
    bool differed;
};

/* The path of a harness that is always built, named as for path_of_harness. */
const char *bench_harness(const char *name);

/* Times the rows against the first, fills in their results, and reports them. */
void bench_measure(struct bench *bench, const char *title, struct contender *rows, size_t count);

/* Like printf, but silent with --json. */
__attribute__((format(printf, 2, 3))) void bench_print(const struct bench *bench,
                                                       const char *format, ...);

/* Draws NAME.svg, if the user asked for charts. */
void bench_chart(const struct bench *bench, const char *name, const struct chart *chart);

void bench_grain(struct bench *bench);
void bench_gzip(struct bench *bench);
void bench_parser(struct bench *bench);
void bench_policies(struct bench *bench);
void bench_scan(struct bench *bench);

#endif
