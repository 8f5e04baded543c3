/*
 * never.c - declines every instance.
 */
#include "choice.h"

static uint64_t decide(void *state, const struct bop_situation *situation)
{
    (void)state;
    (void)situation;
    return POLICY_LONGEST_DECLINE;
}

const struct bop_policy policy_never = {
    .version = BOP_POLICY_VERSION,
    .name = "never",
    .decide = decide,
};
