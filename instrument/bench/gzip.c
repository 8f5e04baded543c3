/*
 * gzip.c - bop bench gzip: the gzip harness beside pigz, which is threaded by hand.
 */
#include "bench.h"
#include "sample-text.h"

#include <sys/stat.h>

enum { MEGABYTE = 1000 * 1000 };

void bench_gzip(struct bench *bench)
{
    const char *harness = bench_harness("gzip/gzip");
    const char *file = bench->file ? bench->file : sample_text((bench->quick ? 2 : 48) * MEGABYTE);
    const char *threads = text_format("-p%u", bench->cores);
    struct contender rows[] = {
        {.label = "sequential", .run = {.argv = WORDS(harness, file)}},
        {.label = "speculative", .run = {.argv = WORDS(harness, file), .speculative = true}},
        {.label = "speculative, from a pipe",
         .run = {.argv = WORDS(harness), .speculative = true, .input = file, .piped = true}},
        {.label = text_format("pigz %s", threads),
         .run = {.argv = WORDS("pigz", "-n", threads), .input = file},
         .own_output = true},
    };
    bool have_pigz = path_of_program("pigz") != NULL;

    struct stat input = {0};
    stat(file, &input);
    const char *title = text_format("gzip: %.1f MB of %s", (double)input.st_size / MEGABYTE,
                                    bench->file ? bench->file : "generated text");
    bench_measure(bench, title, rows, COUNT_OF(rows) - !have_pigz);

    double size = rows[0].result.output_bytes;
    if (have_pigz)
        bench_print(bench, "  Compressed to %.0f bytes, %+.2f%% against pigz.\n", size,
                    100 * (size / rows[COUNT_OF(rows) - 1].result.output_bytes - 1));
    else
        bench_print(bench, "  Compressed to %.0f bytes. Install pigz to compare with it.\n", size);
}
