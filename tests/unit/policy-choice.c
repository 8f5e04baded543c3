/*
 * policy-choice.c - reading a policy's name and parameters, and checking a plug-in.
 */
#include "policy/choice.h"
#include "policy/plugin.h"

#include <locale.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static struct policy_choice accepted(const char *text)
{
    struct policy_choice choice = {0};
    char why[256];
    if (!policy_choose(text, &choice, why, sizeof why))
        fail_msg("%s: %s", text, why);
    return choice;
}

static void expect_phrase(const char *message, const char *phrase)
{
    if (!message || !strstr(message, phrase))
        fail_msg("\"%s\" lacks \"%s\"", message ? message : "", phrase);
}

static void expect_refusal(const char *text, const char *phrase)
{
    struct policy_choice choice = {.policy = &policy_never, .values = {7}};
    char why[256];
    assert_false(policy_choose(text, &choice, why, sizeof why));
    expect_phrase(why, phrase);
    assert_ptr_equal(choice.policy, &policy_never);
    assert_true(choice.values[0] == 7);
}

static void test_built_in_policies_are_found_and_are_valid_plug_ins(void **state)
{
    (void)state;
    const char *names[] = {POLICY_DEFAULT, "always", "never", "last-value", "decayed-history"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        assert_string_equal(accepted(names[i]).policy->name, names[i]);
        assert_null(policy_find_flaw(accepted(names[i]).policy));
    }
}

static void test_parameters_not_given_keep_their_presets(void **state)
{
    (void)state;
    struct policy_choice choice = accepted("decayed-history, threshold = 5e-1 ,gamma=1");
    assert_memory_equal(choice.values, ((double[]){1, 0.0075, 0.5}), 3 * sizeof(double));
}

static void test_bad_value_is_refused_with_the_range(void **state)
{
    (void)state;
    const char *values[] = {"=0.99", "=1001", "=nan", "=inf", "=2x", "=", ""};
    for (size_t i = 0; i < sizeof values / sizeof *values; i++) {
        char text[64];
        snprintf(text, sizeof text, "last-value,alpha%s", values[i]);
        expect_refusal(text, "alpha must be a number from 1 to 1000");
    }
}

static void test_unknown_name_is_refused_with_the_known_ones(void **state)
{
    (void)state;
    expect_refusal("sometimes", "last-value, decayed-history");
    expect_refusal("", "payoff");
    expect_refusal("decayed-history,alpha=2", "gamma (0 to 1), beta (0 to 1)");
    expect_refusal("always,alpha=2", "it takes none");
    expect_refusal("./absent.so", "absent.so");
}

static void test_long_text_is_refused_and_long_reason_is_cut(void **state)
{
    (void)state;
    static char text[10000];
    memset(text, 'x', sizeof text - 1);
    expect_refusal(text, "must fit");

    struct policy_choice choice;
    char why[9];
    assert_false(policy_choose("sometimes", &choice, why, sizeof why));
    assert_string_equal(why, "there is");
}

static bool use_decimal_comma(void)
{
    char folder[] = "/tmp/bop-locale-XXXXXX";
    assert_non_null(mkdtemp(folder));
    setenv("LOCPATH", folder, true);
    bool in_use = system("localedef -i de_DE -f ISO-8859-1 \"$LOCPATH/comma\" 2>/dev/null") == 0 &&
                  setlocale(LC_NUMERIC, "comma");
    assert_int_equal(system("rm -r \"$LOCPATH\""), 0);
    return in_use;
}

static void test_numbers_ignore_the_programs_locale(void **state)
{
    (void)state;
    if (!use_decimal_comma()) {
        print_message("needs the Debian package locales\n");
        skip();
    }
    assert_true(accepted("last-value,alpha=2.5").values[0] == 2.5);
    expect_refusal("payoff,worth=0", "from 0.01 to");
    assert_true(strtod("2,5", NULL) == 2.5);
    setlocale(LC_NUMERIC, "C");
}

#define EXPECT_FLAW(member, value, phrase)                                                         \
    do {                                                                                           \
        struct bop_policy flawed = policy_last_value;                                              \
        flawed.member = (value);                                                                   \
        expect_phrase(policy_find_flaw(&flawed), phrase);                                          \
    } while (0)

static void test_plug_in_that_cannot_be_run_is_refused(void **state)
{
    (void)state;
    static const struct bop_parameter nameless = {NULL, 1, 0, 2}, outside = {"x", 3, 0, 2};
    expect_phrase(policy_find_flaw(NULL), "does not define bop_policy");
    EXPECT_FLAW(version, BOP_POLICY_VERSION + 1, "another version");
    EXPECT_FLAW(name, NULL, "no name");
    EXPECT_FLAW(decide, NULL, "no decide function");
    EXPECT_FLAW(start, NULL, "no start function");
    EXPECT_FLAW(state_size, BOP_POLICY_MAX_STATE + 1, "1024 bytes of state");
    EXPECT_FLAW(parameter_count, BOP_POLICY_MAX_PARAMETERS + 1, "8 parameters");
    EXPECT_FLAW(parameters, NULL, "does not list");
    EXPECT_FLAW(parameters, &nameless, "without a name");
    EXPECT_FLAW(parameters, &outside, "outside its range");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_built_in_policies_are_found_and_are_valid_plug_ins),
        cmocka_unit_test(test_parameters_not_given_keep_their_presets),
        cmocka_unit_test(test_bad_value_is_refused_with_the_range),
        cmocka_unit_test(test_unknown_name_is_refused_with_the_known_ones),
        cmocka_unit_test(test_long_text_is_refused_and_long_reason_is_cut),
        cmocka_unit_test(test_numbers_ignore_the_programs_locale),
        cmocka_unit_test(test_plug_in_that_cannot_be_run_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
