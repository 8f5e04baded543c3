/*
 * quicksort.c - splits the keys by three-way partitions, then sorts the parts.
 *
 * A partition is an exclusive scan of two counts. Keys below the pivot fill
 * the target from its front and keys above it from its back, so neither needs
 * a total, and the gap that remains is the pivot's. Successive levels
 * alternate between the two halves of the output, since a 32-bit key takes half
 * a word.
 *
 * Every method splits alike, so that their times differ by parallelism alone.
 */
#include "../costly.h"
#include "../workload.h"
#include "sort.h"

#include <inttypes.h>
#include <stdio.h>

/* An even number of levels ends in the first half of the output. */
enum { LEVELS = 6, PARTS = 1 << LEVELS };

struct counts {
    size_t below;
    size_t above;
};

struct partition {
    const int32_t *from;
    int32_t *to;
    size_t length;
    int32_t pivot;
};

struct part {
    size_t begin;
    size_t length;
};

typedef struct counts partition_fn(const struct problem *problem, struct partition *partition);

static void read_input(struct problem *problem, struct reader *reader)
{
    reader_skip_title(reader);
    for (size_t i = 0; reader->length; i++, reader_advance(reader)) {
        int64_t key = reader_integer(reader);
        if (key < INT32_MIN || key > INT32_MAX)
            reader_reject(reader, "is not a key from -2147483648 to 2147483647");
        int32_t *keys = problem_resize(problem, i + 1, 1);
        keys[i] = (int32_t)key;
    }
}

static void generate(struct problem *problem, size_t length)
{
    int32_t *keys = problem_resize(problem, length, 1);
    for (size_t i = 0; i < length; i++)
        keys[i] = (int32_t)random_word(i);
}

static void evaluate(const struct problem *problem, size_t begin, size_t end)
{
    const int32_t *keys = problem->input;
    int32_t *values = problem->values;
    for (size_t i = begin; i < end; i++)
        values[i] = (int32_t)costly((uint64_t)keys[i], problem->settings.cost);
}

static void count_block(void *context, size_t begin, size_t end, void *summary)
{
    const struct partition partition = *(const struct partition *)context;
    struct counts counts = {0};
    for (size_t i = begin; i < end; i++) {
        counts.below += partition.from[i] < partition.pivot;
        counts.above += partition.from[i] > partition.pivot;
    }
    *(struct counts *)summary = counts;
}

static void add_counts(void *context, void *left, const void *right)
{
    (void)context;
    struct counts *sum = left;
    const struct counts *more = right;
    sum->below += more->below;
    sum->above += more->above;
}

/* Each key is stored on both sides, to save a branch; the wrong copy lies in the gap. */
static void scatter_block(void *context, size_t begin, size_t end, void *running)
{
    const struct partition partition = *(const struct partition *)context;
    struct counts counts = *(struct counts *)running;
    for (size_t i = begin; i < end; i++) {
        int32_t key = partition.from[i];
        partition.to[counts.below] = key;
        partition.to[partition.length - 1 - counts.above] = key;
        counts.below += key < partition.pivot;
        counts.above += key > partition.pivot;
    }
    *(struct counts *)running = counts;
}

static struct counts partition_by_loop(const struct problem *problem, struct partition *partition)
{
    (void)problem;
    struct counts counts = {0};
    scatter_block(partition, 0, partition->length, &counts);
    return counts;
}

static struct counts partition_by_scan(const struct problem *problem, struct partition *partition)
{
    struct counts counts = {0};
    const struct bop_scan_job job = {.length = partition->length,
                                     .block = problem->settings.block,
                                     .size = sizeof counts,
                                     .leaf1 = count_block,
                                     .combine = add_counts,
                                     .leaf2 = scatter_block,
                                     .context = partition,
                                     .shape = problem->settings.shape};
    require_scan(bop_scan(&job, &counts, &counts));
    return counts;
}

/* Moves one part from `from` to `to` as two, and the pivot's copies to their final place. */
static void split_part(const struct problem *problem, partition_fn *method, const int32_t *from,
                       int32_t *to, struct part *low, struct part *high)
{
    const struct settings *settings = &problem->settings;
    struct partition partition = {from + low->begin, to + low->begin, low->length, settings->pivot};
    *high = *low;
    if (!low->length)
        return;
    if (!settings->has_pivot || from != problem->values)
        partition.pivot = sample_median(partition.from, low->length, MIN(low->length, MAX_SAMPLES));
    struct counts counts = method(problem, &partition);
    *high = (struct part){low->begin + low->length - counts.above, counts.above};
    low->length = counts.below;
    int32_t *sorted = problem->output;
    for (size_t i = low->begin + low->length; i < high->begin; i++)
        sorted[i] = partition.pivot;
}

static void split(const struct problem *problem, partition_fn *method, struct part parts[PARTS])
{
    const int32_t *from = problem->values;
    parts[0] = (struct part){0, problem->length};
    for (size_t level = 0; level < LEVELS; level++) {
        int32_t *to = (int32_t *)problem->output + (level % 2 ? 0 : roundup(problem->length, 2));
        size_t stride = PARTS >> level;
        for (size_t i = 0; i < PARTS; i += stride)
            split_part(problem, method, from, to, &parts[i], &parts[i + stride / 2]);
        from = to;
    }
}

static void sort_part(const struct problem *problem, struct part part)
{
    sort_keys((int32_t *)problem->output + part.begin, part.length);
}

static void by_loop(struct problem *problem)
{
    struct part parts[PARTS];
    if (problem->settings.cost)
        evaluate(problem, 0, problem->length);
    split(problem, partition_by_loop, parts);
    for (size_t i = 0; i < PARTS; i++)
        sort_part(problem, parts[i]);
}

static void by_scan(struct problem *problem)
{
    struct part parts[PARTS];
    if (problem->settings.cost)
        problem_each_block(problem, problem->length, evaluate);
    split(problem, partition_by_scan, parts);
    for (size_t i = 0; i < PARTS; i++) {
        BeginPPR();
        sort_part(problem, parts[i]);
        EndPPR();
    }
}

#ifdef _OPENMP
static void by_openmp(struct problem *problem)
{
    struct part parts[PARTS];
    if (problem->settings.cost) {
#pragma omp parallel for
        for (size_t i = 0; i < problem->length; i++)
            evaluate(problem, i, i + 1);
    }
    split(problem, partition_by_loop, parts);
#pragma omp parallel for schedule(dynamic)
    for (size_t i = 0; i < PARTS; i++)
        sort_part(problem, parts[i]);
}
#endif

static void settle(struct problem *problem)
{
    problem->output_words = howmany(problem->length, 2);
}

static void print_keys(const int32_t *keys, size_t count, const char *separator)
{
    for (size_t i = 0; i < count; i++)
        printf("%s%" PRId32, i ? separator : "", keys[i]);
    putchar('\n');
}

/* Prints the sorted keys below, at and above the pivot. */
static void print_parts(const struct problem *problem)
{
    struct partition sorted = {.from = problem->output, .pivot = problem->settings.pivot};
    struct counts counts;
    count_block(&sorted, 0, problem->length, &counts);
    print_keys(sorted.from, counts.below, " ");
    print_keys(sorted.from + counts.below, problem->length - counts.below - counts.above, " ");
    print_keys(sorted.from + problem->length - counts.above, counts.above, " ");
}

static void print(const struct problem *problem)
{
    if (problem->settings.has_pivot)
        print_parts(problem);
    else if (problem->length)
        print_keys(problem->output, problem->length, "\n");
}

const struct workload workload_quicksort = {
    .name = "quicksort",
    .about = "integers in ascending order",
    .light_shape = BOP_SCAN_FUSED,
    .heavy_shape = BOP_SCAN_FUSED,
    .takes_pivot = true,
    .read = read_input,
    .generate = generate,
    .methods =
        {[METHOD_SCAN] = by_scan, [METHOD_LOOP] = by_loop, [METHOD_OPENMP] = IF_OPENMP(by_openmp)},
    .settle = settle,
    .print = print,
};
