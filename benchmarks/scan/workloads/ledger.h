/* ledger.h - what both bank workloads share: input, output and the loop that posts operations. */
#ifndef SCAN_LEDGER_H
#define SCAN_LEDGER_H

#include "../costly.h"
#include "../problem.h"

/*
 * Takes a balance in cents to scale * balance + shift. Only a reset has scale
 * 0. Element 0 of the input is a reset to the opening balance.
 */
struct operation {
    double scale;
    double shift;
};

void ledger_read(struct problem *problem, struct reader *reader);
void ledger_generate(struct problem *problem, size_t length);

/* Rounds the output's balances to cents, or ends the program if one of them has overflowed. */
void ledger_settle(struct problem *problem);
void ledger_print(const struct problem *problem);

/* Returns the balance after an operation. The loops below are inline so that it is too. */
typedef double posting_rule(struct operation operation, double balance);

static inline double ledger_post(const struct operation *operations, double *balances, size_t count,
                                 double balance, posting_rule *rule)
{
    for (size_t i = 0; i < count; i++)
        balances[i] = balance = rule(operations[i], balance);
    return balance;
}

/* The one-pass loop. */
static inline void ledger_post_all(struct problem *problem, posting_rule *rule)
{
    const struct operation *input = problem->input;
    double *balances = problem->output;
    double balance = 0;
    if (!problem->settings.cost) {
        ledger_post(input, balances, problem->length, balance, rule);
        return;
    }
    for (size_t i = 0; i < problem->length; i++) {
        struct operation operation;
        costly_copy(&operation, &input[i], sizeof operation, problem->settings.cost);
        balances[i] = balance = rule(operation, balance);
    }
}

/* Finishes a block. The balance is read only after the costly function, which can run ahead. */
static inline void ledger_post_block(const struct problem *problem, size_t begin, size_t end,
                                     double *balance, posting_rule *rule)
{
    const struct operation *operations = problem_recall(problem, begin, end);
    double *balances = problem->output;
    *balance = ledger_post(operations + begin, balances + begin, end - begin, *balance, rule);
}

#endif
