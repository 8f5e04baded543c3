/*
 * parser.c - bop bench parser: the chart parser and link-grammar, at three sizes of region.
 */
#include "bench.h"
#include "sentences.h"

static const char *const sizes[] = {"50", "10", "2"};
enum { SIZES = COUNT_OF(sizes) };

/* The output is the same at every size, so one sequential run is the baseline for all. */
static void measure(struct bench *bench, const char *title, const char *harness, const char *file,
                    bool reads_clocks)
{
    const char *const *clocks[] = {WORDS("BOP_CLOCKS=ordered"), WORDS("BOP_CLOCKS=overlap")};
    const char *commands[SIZES][5] = {0};
    struct contender rows[1 + COUNT_OF(clocks) * SIZES] = {
        {.label = "sequential", .run = {.argv = WORDS(harness, file)}}};
    size_t count = 1;
    for (size_t size = 0; size < SIZES; size++) {
        const char **command = commands[size];
        command[0] = harness;
        command[1] = "-n";
        command[2] = sizes[size];
        command[3] = file;
        for (size_t overlap = 0; overlap <= reads_clocks; overlap++)
            rows[count++] = (struct contender){
                .label = text_format("%s per region%s", sizes[size],
                                     overlap ? ", --overlap-clocks" : ""),
                .run = {.argv = command, .env = clocks[overlap], .speculative = true}};
    }
    bench_measure(bench, title, rows, count);
}

static void measure_chart_parser(struct bench *bench)
{
    const char *harness = bench_harness("parser/parser");
    int count = bench->quick ? 150 : 2500;
    const char *file = bench->file ? bench->file : sentences_generate(count, CHART_PARSER_CLAUSES);
    const char *title = text_format(
        "parser: %s", bench->file ? bench->file : text_format("%d generated sentences", count));
    measure(bench, title, harness, file, false);
    measure(bench, text_format("%s, with a command every %d", title, SENTENCES_PER_COMMAND),
            harness, sentences_with_commands(file), false);
}

static void measure_link_grammar(struct bench *bench)
{
    const char *harness = path_of_harness("parser/link-parser");
    if (!harness) {
        bench_print(bench, "\nlink-grammar: not built; install liblink-grammar-dev and rebuild.\n");
        return;
    }
    int count = bench->quick ? 20 : 800;
    const char *file =
        bench->file ? sentences_excerpt(bench->file, count) : sentences_generate(count, 1);
    if (!file) {
        bench_print(bench, "\nlink-grammar: left out, as no sentence is within %d bytes.\n",
                    SHORT_SENTENCE_BYTES);
        return;
    }
    const char *title = bench->file ? text_format("link-grammar: up to %d short sentences of %s",
                                                  count, bench->file)
                                    : text_format("link-grammar: %d generated sentences", count);
    measure(bench, title, harness, file, true);
}

void bench_parser(struct bench *bench)
{
    measure_chart_parser(bench);
    measure_link_grammar(bench);
}
