/* problem.c - the arrays of one run, and what the workloads' scans have in common. */
#include "problem.h"

#include "costly.h"

#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

void *problem_resize(struct problem *problem, size_t length, size_t width)
{
    if (length > MAX_WORDS / width)
        errx(EXIT_FAILURE, "the input is past the limit of %d numbers", MAX_WORDS);
    if (length * width >= problem->capacity) {
        problem->capacity += length * width + 1;
        problem->input = reallocarray(problem->input, problem->capacity, sizeof(uint64_t));
        if (!problem->input)
            err(EXIT_FAILURE, "no room for the input");
    }
    problem->length = length;
    problem->width = width;
    return problem->input;
}

void problem_read_integers(struct problem *problem, struct reader *reader)
{
    reader_skip_title(reader);
    for (size_t i = 0; reader->length; i++, reader_advance(reader)) {
        int64_t *input = problem_resize(problem, i + 1, 1);
        input[i] = reader_integer(reader);
    }
}

/*
 * Aligned, so that blocks share no pages, and written, so that no timing
 * includes the first touch.
 */
static void *allocate_words(size_t count)
{
    void *words;
    errno = posix_memalign(&words, (size_t)getpagesize(), count * sizeof(uint64_t));
    if (errno)
        err(EXIT_FAILURE, "no room for the results");
    return memset(words, 0, count * sizeof(uint64_t));
}

void problem_prepare(struct problem *problem, size_t room)
{
    size_t words = problem->length * problem->width;
    problem->values = problem->settings.cost ? allocate_words(words + 1) : problem->input;
    problem->output = allocate_words(room * words + 1);
    problem->output_words = words;
}

void problem_free(struct problem *problem)
{
    if (problem->values != problem->input)
        free(problem->values);
    free(problem->input);
    free(problem->output);
}

const void *problem_evaluate(const struct problem *problem, size_t begin, size_t end)
{
    size_t bytes = problem->width * sizeof(uint64_t);
    if (problem->settings.cost)
        costly_copy((char *)problem->values + begin * bytes,
                    (const char *)problem->input + begin * bytes, (end - begin) * bytes,
                    problem->settings.cost);
    return problem->values;
}

const void *problem_recall(const struct problem *problem, size_t begin, size_t end)
{
    return problem->settings.shape == BOP_SCAN_TREE ? problem->values
                                                    : problem_evaluate(problem, begin, end);
}

void problem_scan(struct problem *problem, struct bop_scan_job job, void *running)
{
    job.length = problem->length;
    job.block = problem->settings.block;
    job.shape = problem->settings.shape;
    job.context = problem;
    require_scan(bop_scan(&job, running, running));
}

void problem_each_block(const struct problem *problem, size_t length,
                        void (*body)(const struct problem *problem, size_t begin, size_t end))
{
    size_t block = problem->settings.block;
    for (size_t begin = 0; begin < length; begin += block) {
        BeginPPR();
        body(problem, begin, MIN(begin + block, length));
        EndPPR();
    }
}

void require_scan(int status)
{
    if (status < 0)
        errx(EXIT_FAILURE, "cannot scan: %s", strerror(-status));
}

void add_words(void *context, void *left, const void *right)
{
    (void)context;
    *(uint64_t *)left += *(const uint64_t *)right;
}

void print_row(const int64_t *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        printf("%s%" PRId64, i ? " " : "", words[i]);
    putchar('\n');
}

void problem_print_words(const struct problem *problem, size_t begin, size_t end)
{
    const int64_t *output = problem->output;
    for (size_t i = begin; i < end; i++)
        printf("%" PRId64 "\n", output[i]);
}
