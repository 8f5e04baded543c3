/*
 * settings.c - reading the BOP_* variables.
 */
#include "settings.h"
#include "cores.h"

#include <errno.h>
#include <limits.h>
#include <malloc.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include <cmocka.h>

static struct settings settings;
static char complaints[4096];

static int clear_variables(void **state)
{
    (void)state;
    for (enum setting_id id = 0; id < SETTING_COUNT; id++)
        unsetenv(setting_table[id].variable);
    return chdir("/tmp");
}

static void load(void)
{
    int real_stderr = dup(STDERR_FILENO), log = memfd_create("stderr", 0);
    dup2(log, STDERR_FILENO);
    settings_load(&settings);
    dup2(real_stderr, STDERR_FILENO);
    memset(complaints, 0, sizeof complaints);
    assert_true(pread(log, complaints, sizeof complaints - 1, 0) >= 0);
    close(log);
    close(real_stderr);
}

static void load_with(const char *variable, const char *value)
{
    setenv(variable, value, true);
    settings_capture();
    load();
}

static void assert_one_complaint(const char *phrase)
{
    assert_non_null(strstr(complaints, phrase));
    assert_string_equal(strchrnul(complaints, '\n'), "\n");
}

static unsigned default_workers(void)
{
    return MIN(cores_usable() - 1, MAX_WORKERS);
}

static void test_unset_and_empty_variables_give_the_defaults(void **state)
{
    (void)state;
    load_with("BOP_WORKERS", "");
    assert_string_equal(complaints, "");
    assert_int_equal(settings.workers, default_workers());
    assert_string_equal(settings.policy.policy->name, POLICY_DEFAULT);
    assert_false(settings.overlap_clocks);
    assert_null(settings.stats_path);
    assert_null(settings.outcomes_path);
}

static void test_workers_range_from_0_to_the_maximum(void **state)
{
    (void)state;
    load_with("BOP_WORKERS", "0");
    assert_int_equal(settings.workers, 0);
    load_with("BOP_WORKERS", "256");
    assert_int_equal(settings.workers, MAX_WORKERS);
    assert_string_equal(complaints, "");
}

static void test_bad_worker_count_gets_one_line_and_the_default(void **state)
{
    (void)state;
    static const char *const bad[] = {"many", "-1", "257", "3x", "1.5", "18446744073709551619"};
    for (size_t i = 0; i < sizeof bad / sizeof bad[0]; i++) {
        load_with("BOP_WORKERS", bad[i]);
        assert_one_complaint(bad[i]);
        assert_one_complaint("from 0 to 256");
        assert_int_equal(settings.workers, default_workers());
    }
}

static void test_bad_policy_leaves_the_other_settings_in_force(void **state)
{
    (void)state;
    setenv("BOP_WORKERS", "7", true);
    load_with("BOP_POLICY", "sometimes");
    assert_one_complaint("BOP_POLICY=sometimes");
    assert_string_equal(settings.policy.policy->name, POLICY_DEFAULT);
    assert_int_equal(settings.workers, 7);
    load_with("BOP_POLICY", "never");
    assert_ptr_equal(settings.policy.policy, &policy_never);
}

static void test_clocks_are_ordered_or_overlap(void **state)
{
    (void)state;
    load_with("BOP_CLOCKS", "overlap");
    assert_true(settings.overlap_clocks);
    load_with("BOP_CLOCKS", "ordered");
    assert_false(settings.overlap_clocks);
    assert_string_equal(complaints, "");
    load_with("BOP_CLOCKS", "1");
    assert_false(settings.overlap_clocks);
    assert_one_complaint("ordered or overlap");
}

static void test_program_cannot_change_settings_after_capture(void **state)
{
    (void)state;
    char *folder = realpath(".", NULL);
    static char entry[] = "BOP_WORKERS=5";
    putenv(entry);
    setenv("BOP_STATS", "bop-unwritten.json", true);
    settings_capture();

    *strchr(entry, '5') = '6';
    assert_int_equal(chdir("/"), 0);
    load();

    assert_int_equal(settings.workers, 5);
    assert_memory_equal(settings.stats_path, folder, strlen(folder));
    assert_string_equal(settings.stats_path + strlen(folder), "/bop-unwritten.json");
    assert_int_not_equal(access(settings.stats_path, F_OK), 0);
    free(folder);
}

static void test_only_a_plugins_path_is_anchored_in_a_policy(void **state)
{
    (void)state;
    char anchored[PATH_MAX];
    assert_int_equal(chdir("/dev"), 0);
    assert_true(setting_anchor(SETTING_POLICY, "./mine.so,x=1", anchored, sizeof anchored));
    assert_string_equal(anchored, "/dev/./mine.so,x=1");
    assert_true(setting_anchor(SETTING_POLICY, "payoff,x=1/2", anchored, sizeof anchored));
    assert_string_equal(anchored, "payoff,x=1/2");
}

static void test_file_that_cannot_be_written_is_refused(void **state)
{
    (void)state;
    load_with("BOP_OUTCOMES", "/no/such/folder/trace");
    assert_one_complaint("No such file or directory");
    assert_null(settings.outcomes_path);
    load_with("BOP_OUTCOMES", ".");
    assert_one_complaint("Is a directory");
}

static void test_overlong_value_is_refused_and_not_truncated(void **state)
{
    (void)state;
    char value[2 * PATH_MAX] = {0};
    memset(value, '0', sizeof value - 2);
    value[sizeof value - 2] = '9';
    load_with("BOP_WORKERS", value);
    assert_one_complaint("too long");
    assert_int_equal(settings.workers, default_workers());
}

static void test_control_characters_do_not_reach_the_terminal(void **state)
{
    (void)state;
    load_with("BOP_CLOCKS", "a\n\033[2J");
    assert_one_complaint("=a??[2J");
}

static void test_program_sees_no_allocation_errno_or_descriptor(void **state)
{
    (void)state;
    setenv("BOP_STATS", "bop-unwritten.json", true);
    size_t allocated = mallinfo2().uordblks;
    errno = EDOM;
    settings_capture();
    assert_int_equal(errno, EDOM);
    assert_int_equal(mallinfo2().uordblks, allocated);

    int lowest_free = dup(STDERR_FILENO);
    close(lowest_free);
    settings_load(&settings);
    assert_int_equal(dup(STDERR_FILENO), lowest_free);
    close(lowest_free);
}

#define TEST(name) cmocka_unit_test_setup(name, clear_variables)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(test_unset_and_empty_variables_give_the_defaults),
        TEST(test_workers_range_from_0_to_the_maximum),
        TEST(test_bad_worker_count_gets_one_line_and_the_default),
        TEST(test_bad_policy_leaves_the_other_settings_in_force),
        TEST(test_clocks_are_ordered_or_overlap),
        TEST(test_program_cannot_change_settings_after_capture),
        TEST(test_only_a_plugins_path_is_anchored_in_a_policy),
        TEST(test_file_that_cannot_be_written_is_refused),
        TEST(test_overlong_value_is_refused_and_not_truncated),
        TEST(test_control_characters_do_not_reach_the_terminal),
        TEST(test_program_sees_no_allocation_errno_or_descriptor),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
