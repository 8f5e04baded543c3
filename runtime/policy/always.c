/*
 * always.c - speculates on every instance, as the original BOP does.
 */
#include "choice.h"

static uint64_t decide(void *state, const struct bop_situation *situation)
{
    (void)state;
    (void)situation;
    return 0;
}

const struct bop_policy policy_always = {
    .version = BOP_POLICY_VERSION,
    .name = "always",
    .decide = decide,
};
