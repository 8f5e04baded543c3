/*
 * tiered-bank.c - balances where the rate of interest depends on the balance.
 *
 * Such operations do not compose into a summary of fixed size, so no scan
 * applies. The blocks carry markers all the same, and each needs the last.
 */
#include "../workload.h"
#include "ledger.h"

enum { LOW_TIER_CENTS = 100000, HIGH_TIER_CENTS = 1000000 };

static double apply(struct operation operation, double balance)
{
    if (operation.scale == 1)
        return balance + operation.shift;
    if (operation.scale == 0)
        return operation.shift;
    double interest = balance * (operation.scale - 1);
    if (balance < LOW_TIER_CENTS)
        return balance + interest / 2;
    return balance + (balance < HIGH_TIER_CENTS ? interest : 2 * interest);
}

static void by_loop(struct problem *problem)
{
    ledger_post_all(problem, apply);
}

static void finish_block(void *context, size_t begin, size_t end, void *balance)
{
    ledger_post_block(context, begin, end, balance, apply);
}

static void by_blocks(struct problem *problem)
{
    double balance = 0;
    struct bop_scan_job job = {.size = sizeof balance, .leaf2 = finish_block};
    problem_scan(problem, job, &balance);
}

const struct workload workload_tiered_bank = {
    .name = "tiered-bank",
    .about = "the same, with a rate of interest that depends on the balance",
    .light_shape = BOP_SCAN_FUSED,
    .heavy_shape = BOP_SCAN_FUSED,
    .has_one_shape = true,
    .read = ledger_read,
    .generate = ledger_generate,
    .methods = {[METHOD_SCAN] = by_blocks, [METHOD_LOOP] = by_loop},
    .settle = ledger_settle,
    .print = ledger_print,
};
