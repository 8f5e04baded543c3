/* scan.c - tests <bop/scan.h> without the runtime. */
#include <bop/scan.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>

#include <cmocka.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

enum { LONGEST = 70 };

static void add(void *context, void *left, const void *right)
{
    (void)context;
    *(long *)left += *(const long *)right;
}

static struct bop_scan_array sums(const long *in, long *out, size_t length)
{
    return (struct bop_scan_array){
        .length = length, .block = 3, .size = sizeof *in, .in = in, .out = out, .combine = add};
}

static void test_inclusive_scan_gives_running_totals(void **state)
{
    (void)state;
    const long in[] = {1, 13, 2, -5, 17, 0, 33}, expected[] = {1, 14, 16, 11, 28, 28, 61};
    long out[COUNT_OF(in)], total = 0;
    struct bop_scan_array array = sums(in, out, COUNT_OF(in));
    assert_int_equal(bop_inclusive_scan(&array, &total, &total), 0);
    assert_memory_equal(out, expected, sizeof out);
    assert_int_equal(total, 61);
}

static void test_exclusive_scan_gives_offsets_in_place(void **state)
{
    (void)state;
    const long expected[] = {0, 1, 2, 2, 2};
    long flags[] = {1, 1, 0, 0, 1}, active = 0;
    struct bop_scan_array array = sums(flags, flags, COUNT_OF(flags));
    assert_int_equal(bop_exclusive_scan(&array, &active, &active), 0);
    assert_memory_equal(flags, expected, sizeof flags);
    assert_int_equal(active, 3);
}

static const long eight_blocks[] = {1, 3,  8, -5, 11,   2, 17, 0, -3, 100, -8, 12,
                                    4, 19, 1, 6,  -168, 7, 1,  2, 3,  14,  15};

static void sum_block(void *context, size_t begin, size_t end, void *summary)
{
    *(long *)summary = 0;
    for (size_t i = begin; i < end; i++)
        add(context, summary, &eight_blocks[i]);
}

static void note_received(void *received, size_t begin, size_t end, void *left)
{
    (void)end;
    ((long *)received)[begin / 3] = *(long *)left;
}

static void test_blocks_receive_all_that_lies_to_their_left(void **state)
{
    (void)state;
    const long expected[] = {0, 12, 20, 34, 138, 162, 7, 13};
    long received[COUNT_OF(expected)], total = 0;
    struct bop_scan_job job = {.length = COUNT_OF(eight_blocks),
                               .block = 3,
                               .size = sizeof total,
                               .leaf1 = sum_block,
                               .combine = add,
                               .leaf2 = note_received,
                               .context = received};
    assert_int_equal(bop_scan(&job, &total, &total), 0);
    assert_memory_equal(received, expected, sizeof received);
    assert_int_equal(total, 42);
}

/* Spans join only in order, without gap or overlap, so any wrong combination fails at once. */
struct span {
    size_t begin, end;
};

struct visits {
    size_t summarised, finished;
};

static void join(void *context, void *left, const void *right)
{
    (void)context;
    struct span *first = left;
    const struct span *second = right;
    assert_int_equal(first->end, second->begin);
    first->end = second->end;
}

static void span_of_block(void *context, size_t begin, size_t end, void *summary)
{
    assert_true(begin < end);
    ((struct visits *)context)->summarised += end - begin;
    *(struct span *)summary = (struct span){begin, end};
}

static void extend_span(void *context, size_t begin, size_t end, void *running)
{
    struct visits *visits = context;
    assert_true(begin < end);
    assert_int_equal(begin, visits->finished);
    assert_int_equal(((struct span *)running)->begin, 0);
    join(context, running, &(struct span){begin, end});
    visits->finished = end;
}

static struct visits scan_spans(size_t length, size_t block, enum bop_scan_shape shape)
{
    struct visits visits = {0};
    struct span total = {0};
    struct bop_scan_job job = {length, block,       sizeof total, span_of_block,
                               join,   extend_span, &visits,      shape};
    assert_int_equal(bop_scan(&job, &total, &total), 0);
    assert_int_equal(total.begin, 0);
    assert_int_equal(total.end, length);
    return visits;
}

static void test_every_shape_finishes_every_length_in_order(void **state)
{
    (void)state;
    for (enum bop_scan_shape shape = BOP_SCAN_TREE; shape <= BOP_SCAN_FUSED; shape++)
        for (size_t length = 0; length <= LONGEST; length++) {
            for (size_t block = 0; block <= length + 1; block++)
                assert_int_equal(scan_spans(length, block, shape).finished, length);
            assert_int_equal(scan_spans(length, SIZE_MAX, shape).finished, length);
        }
}

static void test_shapes_summarise_all_a_third_and_nothing(void **state)
{
    (void)state;
    assert_int_equal(scan_spans(3000, 0, BOP_SCAN_TREE).summarised, 3000);
    assert_int_equal(scan_spans(3000, 0, BOP_SCAN_THIRDS).summarised, 1000);
    assert_int_equal(scan_spans(3000, 0, BOP_SCAN_FUSED).summarised, 0);
}

/* The map from x to scale * x + shift, modulo 2^32. Such maps do not commute. */
struct map {
    uint32_t scale, shift;
};

static void compose(void *context, void *left, const void *right)
{
    (void)context;
    struct map *first = left;
    const struct map *second = right;
    *first =
        (struct map){second->scale * first->scale, second->scale * first->shift + second->shift};
}

static void test_array_functions_match_a_loop_on_random_maps(void **state)
{
    (void)state;
    unsigned short seed[3] = {1, 2, 3};
    for (int trial = 0; trial < 500; trial++) {
        size_t length = nrand48(seed) % LONGEST;
        struct map in[LONGEST], out[LONGEST], prefixes[LONGEST + 1] = {{3, 5}}, totals[4];
        for (size_t i = 0; i < length; i++) {
            in[i] = (struct map){nrand48(seed) | 1, nrand48(seed)};
            prefixes[i + 1] = prefixes[i];
            compose(NULL, &prefixes[i + 1], &in[i]);
        }
        struct bop_scan_array array = {length, nrand48(seed) % 12, sizeof *in, in, out, compose,
                                       NULL};

        assert_int_equal(bop_inclusive_scan(&array, prefixes, &totals[0]), 0);
        assert_memory_equal(out, prefixes + 1, length * sizeof *out);
        assert_int_equal(bop_exclusive_scan(&array, prefixes, &totals[1]), 0);
        assert_memory_equal(out, prefixes, length * sizeof *out);
        assert_int_equal(bop_allreduce(&array, prefixes, &totals[2]), 0);
        for (size_t i = 0; i < length; i++)
            assert_memory_equal(&out[i], &prefixes[length], sizeof *out);
        array.out = NULL;
        assert_int_equal(bop_reduce(&array, prefixes, &totals[3]), 0);
        for (size_t i = 0; i < COUNT_OF(totals); i++)
            assert_memory_equal(&totals[i], &prefixes[length], sizeof *totals);
    }
}

static void test_unusable_descriptions_are_refused(void **state)
{
    (void)state;
    const struct bop_scan_job good = {
        3, 1, sizeof(long), sum_block, add, note_received, NULL, BOP_SCAN_TREE};
    struct bop_scan_job bad[] = {good, good, good, good, good, good};
    bad[0].size = 0;
    bad[1].size = BOP_SCAN_MAX_SIZE + 1;
    bad[2].leaf1 = NULL;
    bad[3].combine = NULL;
    bad[4].leaf2 = NULL;
    bad[5].shape = BOP_SCAN_FUSED + 1;
    long total = 7;
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_int_equal(bop_scan(&bad[i], &total, &total), -EINVAL);
    assert_int_equal(bop_scan(&good, NULL, &total), -EINVAL);
    struct bop_scan_array array = sums(eight_blocks, NULL, 3);
    assert_int_equal(bop_inclusive_scan(&array, &total, &total), -EINVAL);
    assert_int_equal(total, 7);
}

static void test_too_many_blocks_are_refused(void **state)
{
    (void)state;
    long total = 0;
    struct bop_scan_job job = {
        .length = SIZE_MAX, .block = 1, .size = sizeof total, .leaf1 = sum_block, .combine = add};
    assert_int_equal(bop_reduce_blocks(&job, &total, NULL), -ENOMEM);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_inclusive_scan_gives_running_totals),
        cmocka_unit_test(test_exclusive_scan_gives_offsets_in_place),
        cmocka_unit_test(test_blocks_receive_all_that_lies_to_their_left),
        cmocka_unit_test(test_every_shape_finishes_every_length_in_order),
        cmocka_unit_test(test_shapes_summarise_all_a_third_and_nothing),
        cmocka_unit_test(test_array_functions_match_a_loop_on_random_maps),
        cmocka_unit_test(test_unusable_descriptions_are_refused),
        cmocka_unit_test(test_too_many_blocks_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
