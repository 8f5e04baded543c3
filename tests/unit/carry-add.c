/* carry-add.c - compares the carry-add workload with GMP. */
#include "scan/workload.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>
#include <gmp.h>

enum { LIMB_DIGITS = 18, MOST_DIGITS = 2000, TRIALS = 300, LONGEST_BLOCK = 9 };

static void assert_sum(const mpz_t first, const mpz_t second, struct settings settings)
{
    struct reader reader = {.name = "operands", .line = 1};
    assert_true(gmp_asprintf(&reader.text, "%Zd\n%Zd\n", first, second) > 0);
    reader.word = reader.text;
    reader_advance(&reader);
    struct problem problem = {.settings = settings};
    workload_carry_add.read(&problem, &reader);
    reader_close(&reader);
    problem_prepare(&problem, 1);
    workload_carry_add.methods[METHOD_SCAN](&problem);

    mpz_t rest, base, limb;
    mpz_inits(rest, base, limb, NULL);
    mpz_add(rest, first, second);
    mpz_ui_pow_ui(base, 10, LIMB_DIGITS);
    for (size_t i = 0; i < problem.output_words; i++) {
        mpz_fdiv_qr(rest, limb, rest, base);
        assert_int_equal(((const uint64_t *)problem.output)[i], mpz_get_ui(limb));
    }
    assert_int_equal(mpz_sgn(rest), 0);
    mpz_clears(rest, base, limb, NULL);
    problem_free(&problem);
}

/* With `complement`, the sum is within 1 of a power of ten, so a carry may cross every block. */
static void try_random_sums(bool complement)
{
    gmp_randstate_t random;
    gmp_randinit_default(random);
    gmp_randseed_ui(random, 1);
    mpz_t first, second;
    mpz_inits(first, second, NULL);
    for (int trial = 0; trial < TRIALS; trial++) {
        mpz_ui_pow_ui(second, 10, gmp_urandomm_ui(random, MOST_DIGITS));
        mpz_urandomm(first, random, second);
        if (complement) {
            mpz_sub(second, second, first);
            mpz_sub_ui(second, second, gmp_urandomm_ui(random, 2));
        } else {
            mpz_rrandomb(second, random, gmp_urandomm_ui(random, 3 * MOST_DIGITS));
        }
        assert_sum(first, second,
                   (struct settings){.cost = gmp_urandomm_ui(random, 2),
                                     .block = 1 + gmp_urandomm_ui(random, LONGEST_BLOCK),
                                     .shape = gmp_urandomm_ui(random, BOP_SCAN_FUSED + 1)});
    }
    mpz_clears(first, second, NULL);
    gmp_randclear(random);
}

static void test_random_sums_match_gmp(void **state)
{
    (void)state;
    try_random_sums(false);
}

static void test_carries_across_every_block_match_gmp(void **state)
{
    (void)state;
    try_random_sums(true);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_random_sums_match_gmp),
        cmocka_unit_test(test_carries_across_every_block_match_gmp),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
