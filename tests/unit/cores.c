/*
 * cores.c - the count of usable cores, over made-up cgroup trees.
 */
#include "cores.h"

#include <ftw.h>
#include <limits.h>
#include <sched.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cmocka.h>

static int enter_empty_folder(void **state)
{
    char *folder = *state = strdup("/tmp/bop-test-XXXXXX");
    return folder && mkdtemp(folder) ? chdir(folder) : -1;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static int remove_folder(void **state)
{
    int result = nftw(*state, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    free(*state);
    return result;
}

static void put(const char *path, const char *text)
{
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
        char *parent = strndup(path, slash - path);
        mkdir(parent, 0700);
        free(parent);
    }
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
}

static unsigned quota(void)
{
    return cores_in_quota("membership", "mount");
}

static void test_missing_files_mean_no_quota(void **state)
{
    (void)state;
    assert_int_equal(quota(), UINT_MAX);
    put("membership", "0::/job\n");
    assert_int_equal(quota(), UINT_MAX);
}

static void test_quota_rounds_to_the_nearest_core_and_never_to_zero(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        unsigned cores;
    } cases[] = {{"400000 100000\n", 4},     {"150000 100000\n", 2}, {"149000 100000\n", 1},
                 {"1000 100000\n", 1},       {"5 0\n", UINT_MAX},    {"", UINT_MAX},
                 {"max 100000\n", UINT_MAX}, {"100000\n", UINT_MAX}};
    put("membership", "0::/job\n");
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        put("mount/job/cpu.max", cases[i].text);
        assert_int_equal(quota(), cases[i].cores);
    }
}

static void test_tightest_ancestor_counts(void **state)
{
    (void)state;
    put("membership", "0::/a/b/c\n");
    put("mount/a/b/c/cpu.max", "800000 100000\n");
    put("mount/a/b/cpu.max", "max 100000\n");
    put("mount/a/cpu.max", "300000 100000\n");
    put("mount/other/cpu.max", "100000 100000\n");
    assert_int_equal(quota(), 3);
}

static void test_container_finds_its_group_at_the_root(void **state)
{
    (void)state;
    put("mount/cpu.max", "200000 100000\n");
    put("membership", "0::/\n");
    assert_int_equal(quota(), 2);
    put("membership", "0::/docker/name:with:colons\n");
    assert_int_equal(quota(), 2);
}

static void test_version_1_reads_the_cpu_controller_alone(void **state)
{
    (void)state;
    put("membership", "5:cpuset:/small\n4:cpuacct,cpu:/job\n1:name=systemd:/small\n");
    put("mount/cpu/small/cpu.cfs_quota_us", "100000\n");
    put("mount/cpu/small/cpu.cfs_period_us", "100000\n");
    put("mount/cpu/job/cpu.cfs_period_us", "50000\n");
    put("mount/cpu/job/cpu.cfs_quota_us", "-1\n");
    assert_int_equal(quota(), UINT_MAX);
    put("mount/cpu/job/cpu.cfs_quota_us", "300000\n");
    assert_int_equal(quota(), 6);
}

static void test_affinity_limits_the_cores(void **state)
{
    (void)state;
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    assert_int_equal(cores_usable(), 1);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, enter_empty_folder, remove_folder)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(test_missing_files_mean_no_quota),
        TEST(test_quota_rounds_to_the_nearest_core_and_never_to_zero),
        TEST(test_tightest_ancestor_counts),
        TEST(test_container_finds_its_group_at_the_root),
        TEST(test_version_1_reads_the_cpu_controller_alone),
        TEST(test_affinity_limits_the_cores),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
