/* bank.c - the balance after each operation, by composing affine maps. */
#include "../workload.h"
#include "ledger.h"

#include <float.h>

static double apply(struct operation operation, double balance)
{
    return operation.scale * balance + operation.shift;
}

/* Keeps a long run of interest finite, since a reset or an empty account multiplies it by 0. */
static double saturate(double value)
{
    return MAX(MIN(value, DBL_MAX), -DBL_MAX);
}

static struct operation compose(struct operation first, struct operation second)
{
    return (struct operation){.scale = saturate(second.scale * first.scale),
                              .shift = saturate(apply(second, first.shift))};
}

static void by_loop(struct problem *problem)
{
    ledger_post_all(problem, apply);
}

static void compose_block(void *context, size_t begin, size_t end, void *summary)
{
    const struct operation *operations = problem_evaluate(context, begin, end);
    struct operation all = operations[begin];
    for (size_t i = begin + 1; i < end; i++)
        all = compose(all, operations[i]);
    *(struct operation *)summary = all;
}

static void combine(void *context, void *left, const void *right)
{
    (void)context;
    struct operation *first = left;
    *first = compose(*first, *(const struct operation *)right);
}

/* All that lies to a block's left begins with a reset, so it is a reset to the balance. */
static void finish_block(void *context, size_t begin, size_t end, void *running)
{
    struct operation *left = running;
    ledger_post_block(context, begin, end, &left->shift, apply);
}

static void by_scan(struct problem *problem)
{
    struct operation all = {.scale = 0, .shift = 0};
    struct bop_scan_job job = {
        .size = sizeof all, .leaf1 = compose_block, .combine = combine, .leaf2 = finish_block};
    problem_scan(problem, job, &all);
}

const struct workload workload_bank = {
    .name = "bank",
    .about = "the balance after each deposit, withdrawal, interest or reset",
    .light_shape = BOP_SCAN_FUSED,
    .heavy_shape = BOP_SCAN_TREE,
    .read = ledger_read,
    .generate = ledger_generate,
    .methods = {[METHOD_SCAN] = by_scan, [METHOD_LOOP] = by_loop},
    .settle = ledger_settle,
    .print = ledger_print,
};
