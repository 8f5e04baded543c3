/*
 * choice.h - turns "name,key=value,..." into a policy and its parameters.
 */
#ifndef BOP_POLICY_CHOICE_H
#define BOP_POLICY_CHOICE_H

#include <bop/policy.h>

#define POLICY_DEFAULT "payoff"

/* Stands for "all of them" in an answer that declines instances. */
#define POLICY_LONGEST_DECLINE UINT32_MAX

struct policy_choice {
    const struct bop_policy *policy;
    double values[BOP_POLICY_MAX_PARAMETERS];
};

extern const struct bop_policy policy_always, policy_never, policy_last_value,
    policy_decayed_history, policy_payoff;

/*
 * A name with a slash in it is a plug-in's path. On failure, leaves `choice`
 * alone and writes to `why` what is wrong and what is accepted, without a newline.
 */
bool policy_choose(const char *text, struct policy_choice *choice, char *why, size_t why_size);

#endif
