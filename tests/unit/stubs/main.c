/*
 * A stub leaves the same registers, flags and memory as its instruction and marks
 * exactly its bytes, or the form is declined. SEED=N chooses other random states.
 */
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmocka.h>

#include "setup.h"
#include "trial.h"

/* A process has room for only so many stubs, so each batch of forms gets its own. */
enum { BATCH = 60, SKIPPED_STATUS = 77 };

/* Shared with those processes. */
static struct tally {
    size_t current, verdicts[VERDICTS];
} * tally;
static uint64_t seed;

static _Noreturn void run_batch(size_t first, enum situation situation)
{
    signal(SIGABRT, SIG_DFL);
    if (!machine_start())
        _exit(EXIT_FAILURE);
    for (size_t i = first; i < min(first + BATCH, form_count); i++) {
        tally->current = i;
        setup_seed(seed << 32 | (uint64_t)situation << 16 | i);
        tally->verdicts[trial_run(&forms[i], situation)]++;
    }
    _exit(EXIT_SUCCESS);
}

static void test_every_form(void **state)
{
    enum situation situation = (enum situation)(uintptr_t)*state;
    const size_t *verdicts = tally->verdicts;
    memset(tally, 0, sizeof *tally);
    for (size_t first = 0; first < form_count; first += BATCH) {
        int status = 0;
        pid_t child = fork();
        if (child == 0)
            run_batch(first, situation);
        assert_int_equal(waitpid(child, &status, 0), child);
        if (status)
            fail_msg("status %#x at %s", status, form_text(&forms[tally->current]));
    }
    print_message("seed %lu: %zu forms agree, %zu are declined, %zu cannot run\n", seed,
                  verdicts[AGREES], verdicts[DECLINED], verdicts[CANNOT_RUN]);
    assert_int_equal(verdicts[DIFFERS], 0);
    assert_in_range(verdicts[DECLINED], 1, form_count / 20);
    assert_in_range(verdicts[AGREES], form_count / 2, form_count);
}

static int find_forms(void **state)
{
    (void)state;
    tally = mmap(NULL, sizeof *tally, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    forms_add_rare();
    return tally == MAP_FAILED || !forms_add_library("libc.so.6") ||
           !forms_add_library("libm.so.6") || !forms_add_library("libz.so.1");
}

#define TEST(text, situation)                                                                      \
    {                                                                                              \
        .name = (text), .test_func = test_every_form, .initial_state = (void *)(situation)         \
    }

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST("test_decoded_bytes_are_those_that_the_processor_touches", BESIDE_GUARD_PAGES),
        TEST("test_stub_marks_nothing_on_an_unshared_page", NOT_SHARED),
        TEST("test_stub_agrees_on_first_touch_of_a_page", FIRST_TOUCH_OF_PAGE),
        TEST("test_stub_agrees_on_first_touch_of_its_bytes", FIRST_TOUCH_OF_BYTES),
        TEST("test_stub_agrees_on_bytes_already_read", ALREADY_READ),
        TEST("test_stub_agrees_on_bytes_already_written", ALREADY_WRITTEN),
        TEST("test_stub_notices_a_single_unmarked_byte", PARTLY_MARKED),
        TEST("test_stub_with_a_memo_notices_a_single_unmarked_byte", REMEMBERED),
        TEST("test_stub_agrees_when_interrupted", INTERRUPTED),
        TEST("test_stub_agrees_across_two_shared_pages", ACROSS_SHARED_PAGES),
        TEST("test_stub_agrees_running_out_of_a_shared_page", OUT_OF_SHARED_PAGE),
        TEST("test_stub_agrees_running_into_a_shared_page", INTO_SHARED_PAGE),
    };
    const char *obstacle = arch_start(), *chosen = getenv("SEED");
    if (obstacle) {
        puts(obstacle);
        return SKIPPED_STATUS;
    }
    seed = chosen ? strtoull(chosen, NULL, 0) : 0;
    return cmocka_run_group_tests(tests, find_forms, NULL);
}
