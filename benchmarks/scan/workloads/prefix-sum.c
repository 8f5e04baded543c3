/* prefix-sum.c - the running total of 64-bit integers, which wraps around. */
#include "../costly.h"
#include "../workload.h"

#include <inttypes.h>
#include <stdio.h>

enum { LARGEST_GENERATED = 1000 };

static void generate(struct problem *problem, size_t length)
{
    int64_t *input = problem_resize(problem, length, 1);
    for (size_t i = 0; i < length; i++)
        input[i] = (int64_t)(random_word(i) % (2 * LARGEST_GENERATED + 1)) - LARGEST_GENERATED;
}

static void by_loop(struct problem *problem)
{
    const uint64_t *input = problem->input;
    uint64_t *output = problem->output;
    size_t length = problem->length;
    unsigned cost = problem->settings.cost;
    uint64_t total = 0;
    if (cost)
        for (size_t i = 0; i < length; i++)
            output[i] = total += costly(input[i], cost);
    else
        for (size_t i = 0; i < length; i++)
            output[i] = total += input[i];
}

static void sum_block(void *context, size_t begin, size_t end, void *summary)
{
    const uint64_t *values = problem_evaluate(context, begin, end);
    uint64_t sum = 0;
    for (size_t i = begin; i < end; i++)
        sum += values[i];
    *(uint64_t *)summary = sum;
}

static void finish_block(void *context, size_t begin, size_t end, void *running)
{
    const struct problem *problem = context;
    const uint64_t *values = problem_recall(problem, begin, end);
    uint64_t *output = problem->output;
    uint64_t total = *(uint64_t *)running;
    for (size_t i = begin; i < end; i++)
        output[i] = total += values[i];
    *(uint64_t *)running = total;
}

static void by_scan(struct problem *problem)
{
    uint64_t total = 0;
    struct bop_scan_job job = {
        .size = sizeof total, .leaf1 = sum_block, .combine = add_words, .leaf2 = finish_block};
    problem_scan(problem, job, &total);
}

#ifdef _OPENMP
static void by_openmp(struct problem *problem)
{
    unsigned cost = problem->settings.cost;
    uint64_t total = 0;
    for (size_t begin = 0; begin < problem->length; begin += OPENMP_STRIP) {
        const uint64_t *input = (const uint64_t *)problem->input + begin;
        uint64_t *output = (uint64_t *)problem->output + begin;
        int length = (int)MIN(problem->length - begin, OPENMP_STRIP);
#pragma omp parallel for reduction(inscan, + : total)
        for (int i = 0; i < length; i++) {
            total += cost ? costly(input[i], cost) : input[i];
#pragma omp scan inclusive(total)
            output[i] = total;
        }
    }
}
#endif

static int64_t total_before(const struct problem *problem, size_t index)
{
    return index ? ((const int64_t *)problem->output)[index - 1] : 0;
}

static void print(const struct problem *problem)
{
    if (!problem->settings.show_blocks) {
        problem_print_words(problem, 0, problem->length);
        return;
    }
    for (size_t begin = 0; begin < problem->length; begin += problem->settings.block)
        printf("%" PRId64 "\n", total_before(problem, begin));
    printf("total %" PRId64 "\n", total_before(problem, problem->length));
}

const struct workload workload_prefix_sum = {
    .name = "prefix-sum",
    .about = "the running total of integers",
    .light_shape = BOP_SCAN_FUSED,
    .heavy_shape = BOP_SCAN_TREE,
    .can_show_blocks = true,
    .read = problem_read_integers,
    .generate = generate,
    .methods =
        {[METHOD_SCAN] = by_scan, [METHOD_LOOP] = by_loop, [METHOD_OPENMP] = IF_OPENMP(by_openmp)},
    .print = print,
};
