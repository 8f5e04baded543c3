/*
 * compact.c - gathers the active indices, then applies the costly function to those alone.
 *
 * The output is the offset of every flag, followed by the function's result
 * for every active index.
 */
#include "../costly.h"
#include "../workload.h"

#include <stdio.h>

static void read_input(struct problem *problem, struct reader *reader)
{
    if (!reader_is(reader, "true") && !reader_is(reader, "false"))
        reader_skip_title(reader);
    for (size_t i = 0; reader->length; i++, reader_advance(reader)) {
        uint64_t *flags = problem_resize(problem, i + 1, 1);
        flags[i] = reader_is(reader, "1") || reader_is(reader, "true");
        if (!flags[i] && !reader_is(reader, "0") && !reader_is(reader, "false"))
            reader_reject(reader, "is not a flag: 0, 1, false or true");
    }
}

/* Skewed: 15 of 16 flags are set in the first half, and 1 of 64 in the rest. */
static void generate(struct problem *problem, size_t length)
{
    enum { OUT_OF = 64, DENSE = 60, SPARSE = 1 };
    uint64_t *flags = problem_resize(problem, length, 1);
    for (size_t i = 0; i < length; i++)
        flags[i] = random_word(i) % OUT_OF < (i < length / 2 ? DENSE : SPARSE);
}

static uint64_t *results_of(const struct problem *problem)
{
    return (uint64_t *)problem->output + problem->length;
}

/* Returns the new count. An idle index is stored too, to save a branch, and then replaced. */
static uint64_t gather(const struct problem *problem, size_t begin, size_t end, uint64_t active)
{
    const uint64_t *flags = problem->input;
    uint64_t *offsets = problem->output;
    uint64_t *results = results_of(problem);
    for (size_t i = begin; i < end; i++) {
        uint64_t flag = flags[i];
        offsets[i] = active;
        results[active] = i;
        active += flag;
    }
    return active;
}

static void by_loop(struct problem *problem)
{
    const uint64_t *flags = problem->input;
    uint64_t *offsets = problem->output;
    uint64_t *results = results_of(problem);
    unsigned cost = problem->settings.cost;
    uint64_t active = 0;
    if (cost)
        for (size_t i = 0; i < problem->length; i++) {
            offsets[i] = active;
            if (flags[i])
                results[active++] = costly(i, cost);
        }
    else
        active = gather(problem, 0, problem->length, 0);
    problem->output_words = problem->length + active;
}

static void count_block(void *context, size_t begin, size_t end, void *summary)
{
    const struct problem *problem = context;
    const uint64_t *flags = problem->input;
    uint64_t active = 0;
    for (size_t i = begin; i < end; i++)
        active += flags[i];
    *(uint64_t *)summary = active;
}

static void gather_block(void *context, size_t begin, size_t end, void *running)
{
    uint64_t *active = running;
    *active = gather(context, begin, end, *active);
}

static size_t gather_by_scan(struct problem *problem)
{
    uint64_t active = 0;
    struct bop_scan_job job = {
        .size = sizeof active, .leaf1 = count_block, .combine = add_words, .leaf2 = gather_block};
    problem_scan(problem, job, &active);
    problem->output_words = problem->length + active;
    return active;
}

static void apply_to_active(const struct problem *problem, size_t begin, size_t end)
{
    uint64_t *results = results_of(problem) + begin;
    costly_copy(results, results, (end - begin) * sizeof *results, problem->settings.cost);
}

static void apply_where_flagged(const struct problem *problem, size_t begin, size_t end)
{
    const uint64_t *flags = problem->input;
    const uint64_t *offsets = problem->output;
    for (size_t i = begin; i < end; i++)
        if (flags[i])
            results_of(problem)[offsets[i]] = costly(i, problem->settings.cost);
}

static void by_scan(struct problem *problem)
{
    size_t active = gather_by_scan(problem);
    if (problem->settings.cost)
        problem_each_block(problem, active, apply_to_active);
}

static void uncompacted(struct problem *problem)
{
    gather_by_scan(problem);
    if (problem->settings.cost)
        problem_each_block(problem, problem->length, apply_where_flagged);
}

#ifdef _OPENMP
static void by_openmp(struct problem *problem)
{
    const uint64_t *flags = problem->input;
    uint64_t *offsets = problem->output;
    uint64_t *results = results_of(problem);
    unsigned cost = problem->settings.cost;
    uint64_t active = 0;
    for (size_t begin = 0; begin < problem->length; begin += OPENMP_STRIP) {
        int length = (int)MIN(problem->length - begin, OPENMP_STRIP);
#pragma omp parallel for reduction(inscan, + : active)
        for (int i = 0; i < length; i++) {
            active += flags[begin + i];
#pragma omp scan inclusive(active)
            {
                offsets[begin + i] = active - flags[begin + i];
                if (flags[begin + i])
                    results[active - 1] = begin + i;
            }
        }
    }
    problem->output_words = problem->length + active;
    if (!cost)
        return;
#pragma omp parallel for
    for (size_t i = 0; i < active; i++)
        results[i] = costly(results[i], cost);
}
#endif

static void print(const struct problem *problem)
{
    problem_print_words(problem, 0, problem->length);
    printf("%zu active\n", problem->output_words - problem->length);
    problem_print_words(problem, problem->length, problem->output_words);
}

const struct workload workload_compact = {
    .name = "compact",
    .about = "the offsets of flags, and the indices of those that are set",
    .light_shape = BOP_SCAN_FUSED,
    .heavy_shape = BOP_SCAN_TREE,
    .doubles_output = true,
    .read = read_input,
    .generate = generate,
    .methods = {[METHOD_SCAN] = by_scan,
                [METHOD_LOOP] = by_loop,
                [METHOD_OPENMP] = IF_OPENMP(by_openmp),
                [METHOD_UNCOMPACTED] = uncompacted},
    .print = print,
};
