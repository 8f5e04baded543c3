/*
 * delete-threes.c - drops every 3 and rebalances the blocks.
 *
 * An exclusive scan of the blocks' counts gives each survivor its rank. With
 * the survivors stored by rank, equal slices of them are the new blocks.
 */
#include "../costly.h"
#include "../workload.h"

enum { UNWANTED = 3, GENERATED_VALUES = 10 };

static void generate(struct problem *problem, size_t length)
{
    uint64_t *input = problem_resize(problem, length, 1);
    for (size_t i = 0; i < length; i++)
        input[i] = random_word(i) % GENERATED_VALUES;
}

/* Returns the new count. A 3 is stored too, to save a branch, and the next value replaces it. */
static size_t keep(uint64_t *output, size_t kept, uint64_t value)
{
    output[kept] = value;
    return kept + (value != UNWANTED);
}

static void by_loop(struct problem *problem)
{
    const uint64_t *input = problem->input;
    uint64_t *output = problem->output;
    size_t length = problem->length;
    unsigned cost = problem->settings.cost;
    size_t kept = 0;
    if (cost)
        for (size_t i = 0; i < length; i++)
            kept = keep(output, kept, costly(input[i], cost));
    else
        for (size_t i = 0; i < length; i++)
            kept = keep(output, kept, input[i]);
    problem->output_words = kept;
}

static void count_block(void *context, size_t begin, size_t end, void *summary)
{
    const uint64_t *values = problem_evaluate(context, begin, end);
    uint64_t kept = 0;
    for (size_t i = begin; i < end; i++)
        kept += values[i] != UNWANTED;
    *(uint64_t *)summary = kept;
}

static void move_block(void *context, size_t begin, size_t end, void *running)
{
    const struct problem *problem = context;
    const uint64_t *values = problem_recall(problem, begin, end);
    uint64_t *output = problem->output;
    uint64_t kept = *(uint64_t *)running;
    for (size_t i = begin; i < end; i++)
        kept = keep(output, kept, values[i]);
    *(uint64_t *)running = kept;
}

static void by_scan(struct problem *problem)
{
    uint64_t kept = 0;
    struct bop_scan_job job = {
        .size = sizeof kept, .leaf1 = count_block, .combine = add_words, .leaf2 = move_block};
    problem_scan(problem, job, &kept);
    problem->output_words = kept;
}

#ifdef _OPENMP
static void by_openmp(struct problem *problem)
{
    const uint64_t *values = problem->values;
    uint64_t *output = problem->output;
    unsigned cost = problem->settings.cost;
    size_t kept = 0;
    for (size_t begin = 0; begin < problem->length; begin += OPENMP_STRIP) {
        int length = (int)MIN(problem->length - begin, OPENMP_STRIP);
#pragma omp parallel for reduction(inscan, + : kept)
        for (int i = 0; i < length; i++) {
            {
                if (cost)
                    problem_evaluate(problem, begin + i, begin + i + 1);
                kept += values[begin + i] != UNWANTED;
            }
#pragma omp scan inclusive(kept)
            if (values[begin + i] != UNWANTED)
                output[kept - 1] = values[begin + i];
        }
    }
    problem->output_words = kept;
}
#endif

/* There are as many blocks as before, and their lengths differ by 1 at most. */
static void print_blocks(const struct problem *problem)
{
    const int64_t *next = problem->output;
    size_t kept = problem->output_words;
    size_t blocks = howmany(problem->length, problem->settings.block);
    for (size_t i = 0; i < blocks; i++) {
        size_t length = kept / blocks + (i < kept % blocks);
        print_row(next, length);
        next += length;
    }
}

static void print(const struct problem *problem)
{
    if (problem->settings.show_blocks)
        print_blocks(problem);
    else
        problem_print_words(problem, 0, problem->output_words);
}

const struct workload workload_delete_threes = {
    .name = "delete-threes",
    .about = "the integers other than 3, in blocks of equal length",
    .light_shape = BOP_SCAN_FUSED,
    .heavy_shape = BOP_SCAN_TREE,
    .can_show_blocks = true,
    .read = problem_read_integers,
    .generate = generate,
    .methods =
        {[METHOD_SCAN] = by_scan, [METHOD_LOOP] = by_loop, [METHOD_OPENMP] = IF_OPENMP(by_openmp)},
    .print = print,
};
