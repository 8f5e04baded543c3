/*
 * policies.c - the built-in policies decide as their definitions say.
 */
#include "policy/choice.h"

#include <setjmp.h>
#include <stdalign.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

struct region {
    const struct bop_policy *policy;
    uint64_t declined; /* what is left of the last answer */
    alignas(max_align_t) unsigned char state[BOP_POLICY_MAX_STATE];
};

static struct region start(const char *text)
{
    struct policy_choice choice;
    char why[256];
    assert_true(policy_choose(text, &choice, why, sizeof why));
    struct region region = {.policy = choice.policy};
    if (region.policy->start)
        region.policy->start(region.state, choice.values);
    return region;
}

static uint64_t ask(struct region *region)
{
    return region->policy->decide(region->state, &(struct bop_situation){.instance_ns = 1000000});
}

static void tell(struct region *region, bool success)
{
    if (region->policy->record)
        region->policy->record(region->state,
                               &(struct bop_outcome){.success = success, .instances = 1});
}

/* Runs one instance, and returns whether it was speculated. */
static bool step(struct region *region, bool profitable)
{
    if (region->declined == 0)
        region->declined = ask(region);
    if (region->declined > 0) {
        region->declined--;
        return false;
    }
    tell(region, profitable);
    return true;
}

/* In `events`, + is a success, - a failure and . a skip. */
static void expect(struct region *region, const char *events)
{
    for (; *events; events++)
        assert_int_equal(step(region, *events == '+'), *events != '.');
}

static uint64_t skip_count(struct region region)
{
    return region.declined + ask(&region);
}

static uint64_t whole_penalty(struct region region)
{
    tell(&region, false);
    return ask(&region);
}

static void test_always_speculates_whatever_happens(void **state)
{
    (void)state;
    struct region region = start("always");
    expect(&region, "----+----");
}

static void test_never_declines_in_bulk(void **state)
{
    (void)state;
    struct region region = start("never");
    assert_int_equal(ask(&region), POLICY_LONGEST_DECLINE);
}

static void test_last_value_follows_the_published_example(void **state)
{
    (void)state;
    static const struct {
        const char *event;
        uint64_t skip_count, penalty;
    } steps[] = {{"+", 0, 1}, {"-", 1, 2}, {".", 0, 2}, {"-", 2, 4},
                 {".", 1, 4}, {".", 0, 4}, {"+", 0, 1}};
    struct region region = start("last-value,alpha=2");
    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++) {
        expect(&region, steps[i].event);
        assert_int_equal(skip_count(region), steps[i].skip_count);
        assert_int_equal(whole_penalty(region), steps[i].penalty);
    }
}

static void test_last_value_keeps_the_fraction_of_its_penalty(void **state)
{
    (void)state;
    struct region region = start("last-value");
    expect(&region, "-.-.-.-..-...-.....+"); /* 1, 1.4, 1.96, 2.7, 3.8, 5.4 */
}

static void test_last_value_does_not_overflow(void **state)
{
    (void)state;
    struct region region = start("last-value,alpha=1000");
    for (int i = 0; i < 1000; i++)
        tell(&region, false);
    assert_int_equal(ask(&region), POLICY_LONGEST_DECLINE);
    tell(&region, true);
    assert_int_equal(whole_penalty(region), 1);
}

static void test_last_value_counts_each_late_outcome(void **state)
{
    (void)state;
    struct region region = start("last-value,alpha=2");
    for (int i = 0; i < 3; i++)
        assert_int_equal(ask(&region), 0);
    for (int i = 0; i < 3; i++)
        tell(&region, false);
    expect(&region, "....+");
}

static void test_decayed_history_follows_the_published_example(void **state)
{
    (void)state;
    struct region region = start("decayed-history,gamma=0.5,beta=0.2,threshold=0.6");
    expect(&region, "+-.+-..+");
}

static void test_decayed_history_keeps_skipping_in_a_failing_phase(void **state)
{
    (void)state;
    struct region region = start("decayed-history");
    int speculated = 0;
    for (int i = 0; i < 3500; i++)
        speculated += step(&region, false);
    assert_in_range(speculated, 100, 110); /* one in 35, since 34 * beta > threshold */
}

static void test_decayed_history_speculates_until_a_late_outcome_arrives(void **state)
{
    (void)state;
    struct region region = start("decayed-history,gamma=1,beta=0.25,threshold=0.6");
    expect(&region, "-...");
    assert_int_equal(ask(&region), 0);
    assert_int_equal(ask(&region), 0);
    tell(&region, false);
    tell(&region, false);
    expect(&region, "...+");
}

static void test_decayed_history_without_beta_gives_up(void **state)
{
    (void)state;
    struct region region = start("decayed-history,gamma=1,beta=0");
    expect(&region, "-");
    assert_int_equal(ask(&region), POLICY_LONGEST_DECLINE);
}

static void test_decayed_history_declines_in_bulk_as_it_would_one_by_one(void **state)
{
    (void)state;
    unsigned short seed[3] = {4, 5, 6};
    for (int round = 0; round < 500; round++) {
        /* Round values, so that scores often meet the threshold exactly. */
        double gamma = (double)(nrand48(seed) % 11) / 10, beta = (double)(nrand48(seed) % 41) / 200;
        double threshold = (double)(nrand48(seed) % 21) / 20, gain = 1, skipped = 0;
        struct region region = {.policy = &policy_decayed_history};
        region.policy->start(region.state, (const double[]){gamma, beta, threshold});
        for (int i = 0; i < 500; i++) {
            bool profitable = nrand48(seed) % 3 == 0;
            bool speculated = gain + skipped * beta > threshold;
            assert_int_equal(step(&region, profitable), speculated);
            gain = speculated ? gamma * profitable + (1 - gamma) * gain : gain;
            skipped = speculated ? 0 : skipped + 1;
        }
    }
}

static void test_payoff_lets_a_new_worker_warm_up_but_not_for_ever(void **unused)
{
    (void)unused;
    struct region region = start("payoff");
    const struct bop_situation forking = {.instance_ns = 1000000, .start_ns = 1000000};
    const struct bop_outcome costly = {
        .success = true, .instances = 1, .saved_ns = -500000, .wasted_ns = 1500000};
    assert_int_equal(region.policy->decide(region.state, &forking), 0);
    int outcomes = 0;
    for (; ask(&region) == 0 && outcomes < 100; outcomes++)
        region.policy->record(region.state, &costly);
    assert_in_range(outcomes, 2, 8);
}

static void test_payoff_keeps_lost_time_to_a_small_share(void **unused)
{
    (void)unused;
    enum { INSTANCE_NS = 20000, LOSS_NS = 400000, RUN_NS = 100000000 };
    struct region region = start("payoff");
    struct bop_situation situation = {.instance_ns = INSTANCE_NS};
    /* Failures that teach something cause no rest, so only the budget stops these. */
    const struct bop_outcome lesson = {
        .instances = 1, .saved_ns = -2 * LOSS_NS, .wasted_ns = LOSS_NS, .was_instructive = true};
    int probes = 0;
    while (situation.elapsed_ns < RUN_NS) {
        uint64_t declined = region.policy->decide(region.state, &situation);
        situation.elapsed_ns += declined * INSTANCE_NS;
        if (declined)
            continue;
        region.policy->record(region.state, &lesson);
        situation.gained_ns += lesson.saved_ns;
        probes++;
    }
    assert_in_range(probes, 4, 6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_always_speculates_whatever_happens),
        cmocka_unit_test(test_never_declines_in_bulk),
        cmocka_unit_test(test_last_value_follows_the_published_example),
        cmocka_unit_test(test_last_value_keeps_the_fraction_of_its_penalty),
        cmocka_unit_test(test_last_value_does_not_overflow),
        cmocka_unit_test(test_last_value_counts_each_late_outcome),
        cmocka_unit_test(test_decayed_history_follows_the_published_example),
        cmocka_unit_test(test_decayed_history_keeps_skipping_in_a_failing_phase),
        cmocka_unit_test(test_decayed_history_speculates_until_a_late_outcome_arrives),
        cmocka_unit_test(test_decayed_history_without_beta_gives_up),
        cmocka_unit_test(test_payoff_lets_a_new_worker_warm_up_but_not_for_ever),
        cmocka_unit_test(test_payoff_keeps_lost_time_to_a_small_share),
        cmocka_unit_test(test_decayed_history_declines_in_bulk_as_it_would_one_by_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
