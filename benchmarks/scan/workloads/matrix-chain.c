/*
 * matrix-chain.c - prefix products of small integer matrices, which wrap around.
 *
 * The heavy form applies the costly function to every product, so it is the
 * operator that is costly, and a summary cannot be had without paying again.
 */
#include "../costly.h"
#include "../workload.h"

#include <err.h>
#include <math.h>

enum { MAX_ORDER = 8, MAX_ENTRIES = MAX_ORDER * MAX_ORDER, GENERATED_ORDER = 4 };

static size_t order_of(size_t entries)
{
    return (size_t)sqrt((double)entries);
}

static size_t count_on_line(struct reader ahead)
{
    size_t count = 0;
    for (size_t line = ahead.line; ahead.length && ahead.line == line; reader_advance(&ahead))
        count++;
    return count;
}

static void read_input(struct problem *problem, struct reader *reader)
{
    reader_skip_title(reader);
    size_t entries = count_on_line(*reader);
    if (entries > MAX_ENTRIES || order_of(entries) * order_of(entries) != entries)
        errx(EXIT_FAILURE,
             "%s: line %zu: %zu entries make no square matrix up to %dx%d; write one matrix a line",
             reader->name, reader->line, entries, MAX_ORDER, MAX_ORDER);
    for (size_t i = 0; reader->length; i++) {
        size_t count = count_on_line(*reader);
        if (count != entries)
            errx(EXIT_FAILURE, "%s: line %zu: %zu entries, but the first matrix has %zu",
                 reader->name, reader->line, count, entries);
        int64_t *input = problem_resize(problem, i + 1, entries);
        for (size_t j = 0; j < entries; j++, reader_advance(reader))
            input[i * entries + j] = reader_integer(reader);
    }
}

/* Odd on the diagonal and even below it: the determinant is odd, so no product wraps to zero. */
static void generate(struct problem *problem, size_t length)
{
    enum { ENTRIES = GENERATED_ORDER * GENERATED_ORDER, VALUES = 10 };
    uint64_t *input = problem_resize(problem, length, ENTRIES);
    for (size_t i = 0; i < length * ENTRIES; i++) {
        size_t row = i % ENTRIES / GENERATED_ORDER;
        size_t column = i % GENERATED_ORDER;
        input[i] = random_word(i) % VALUES;
        if (row >= column)
            input[i] = input[i] / 2 * 2 + (row == column);
    }
}

static void multiply(const struct problem *problem, uint64_t *restrict product,
                     const uint64_t *left, const uint64_t *right)
{
    size_t order = order_of(problem->width);
    for (size_t row = 0; row < order; row++)
        for (size_t column = 0; column < order; column++) {
            uint64_t sum = 0;
            for (size_t k = 0; k < order; k++)
                sum += left[row * order + k] * right[k * order + column];
            product[row * order + column] = sum;
        }
    if (problem->settings.cost)
        costly_copy(product, product, problem->width * sizeof *product, problem->settings.cost);
}

static void set_identity(const struct problem *problem, uint64_t *matrix)
{
    for (size_t i = 0; i < problem->width; i++)
        matrix[i] = i % (order_of(problem->width) + 1) == 0;
}

/* Stores the prefix products of some elements, and returns the last. */
static const uint64_t *chain(const struct problem *problem, size_t begin, size_t end,
                             const uint64_t *left)
{
    const uint64_t *input = problem->input;
    uint64_t *output = problem->output;
    for (size_t at = begin * problem->width; at < end * problem->width; at += problem->width) {
        multiply(problem, output + at, left, input + at);
        left = output + at;
    }
    return left;
}

static void by_loop(struct problem *problem)
{
    uint64_t identity[MAX_ENTRIES] = {0};
    set_identity(problem, identity);
    chain(problem, 0, problem->length, identity);
}

static void combine(void *context, void *left, const void *right)
{
    const struct problem *problem = context;
    uint64_t product[MAX_ENTRIES];
    multiply(problem, product, left, right);
    memcpy(left, product, problem->width * sizeof *product);
}

static void multiply_block(void *context, size_t begin, size_t end, void *summary)
{
    const struct problem *problem = context;
    const uint64_t *input = problem->input;
    memcpy(summary, input + begin * problem->width, problem->width * sizeof *input);
    for (size_t i = begin + 1; i < end; i++)
        combine(context, summary, input + i * problem->width);
}

static void finish_block(void *context, size_t begin, size_t end, void *running)
{
    const struct problem *problem = context;
    memcpy(running, chain(problem, begin, end, running), problem->width * sizeof(uint64_t));
}

static void by_scan(struct problem *problem)
{
    uint64_t product[MAX_ENTRIES];
    struct bop_scan_job job = {.size = problem->width * sizeof *product,
                               .leaf1 = multiply_block,
                               .combine = combine,
                               .leaf2 = finish_block};
    set_identity(problem, product);
    problem_scan(problem, job, product);
}

static void print(const struct problem *problem)
{
    const int64_t *output = problem->output;
    for (size_t i = 0; i < problem->length; i++)
        print_row(output + i * problem->width, problem->width);
}

const struct workload workload_matrix_chain = {
    .name = "matrix-chain",
    .about = "the prefix products of small integer matrices",
    .light_shape = BOP_SCAN_FUSED,
    .heavy_shape = BOP_SCAN_THIRDS,
    .read = read_input,
    .generate = generate,
    .methods = {[METHOD_SCAN] = by_scan, [METHOD_LOOP] = by_loop},
    .print = print,
};
