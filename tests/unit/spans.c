/*
 * spans.c - home adopts a segment's blocks only if its heap has room for them.
 *
 * A span has one owner at a time, so no program is known to get a worker to name one that is in
 * use. The segments here are made up, and go through home's own validation and adoption.
 */
#include "heap/malloc.h"
#include "heap/span.h"
#include "home/adopt.h"
#include "home/guard.h"
#include "home/written.h"
#include "schedule.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>
#include <sys/mman.h>

#include <cmocka.h>

enum { SMALL = 64 };

/* Stand-ins for the rest of home. */
struct flow flow;
struct schedule *schedule;

void context_entry(const struct context *context, struct entry *entry)
{
    *entry = (struct entry){.pc = context->pc};
}

bool entries_agree_on_place(const struct entry *a, const struct entry *b)
{
    return a->pc == b->pc;
}

bool guard_run(bool (*function)(const void *), const void *argument)
{
    return function(argument);
}

bool written_none(struct range range)
{
    return range.start == range.end;
}

void home_free(void *block)
{
    span_free((uintptr_t)block);
}

void home_free_later(void *block)
{
    home_free(block);
}

/* Each test has its own. */
static unsigned arena;

static int take_next_arena(void **state)
{
    (void)state;
    arena++;
    return 0;
}

/* Validates a segment that makes one change to the heap, and adopts it if it is valid. */
static enum verdict offer(size_t unit, struct span_change change)
{
    static struct context context;
    static union {
        struct segment segment;
        unsigned char bytes[sizeof(struct segment) + sizeof(struct record) + sizeof change];
    } made;
    struct record record = {unit_address(arena, unit), sizeof change, RECORD_SPAN, 0};
    made.segment.size = sizeof made.bytes;
    memcpy(made.bytes + sizeof made.segment, &record, sizeof record);
    memcpy(made.bytes + sizeof made.segment + sizeof record, &change, sizeof change);

    enum verdict verdict = adopt_check(NULL, &made.segment, &context);
    if (verdict == VALID)
        adopt(&made.segment, &context);
    return verdict;
}

static struct span_change first_block(size_t size)
{
    return (struct span_change){.block_size = (uint32_t)size, .allocated = {1}};
}

/* Takes the second block, and leaves the first alone. */
static struct span_change hole(uint32_t size)
{
    return (struct span_change){
        .block_size = size, .fills_holes = true, .allocated = {2}, .avoided = {1}};
}

static void lend(size_t unit)
{
    span_table(arena)[unit].is_lent = true;
}

static void test_span_in_use_is_refused_until_it_is_freed(void **state)
{
    (void)state;
    assert_int_equal(offer(0, first_block(SMALL)), VALID);
    assert_int_equal(offer(0, first_block(SMALL)), WRONG_HEAP);
    span_free(unit_address(arena, 0));
    assert_int_equal(offer(0, first_block(SMALL)), VALID);
}

static void test_large_block_may_not_reach_into_a_span_in_use(void **state)
{
    (void)state;
    assert_int_equal(offer(2, first_block(SMALL)), VALID);
    assert_int_equal(offer(0, first_block(2 * UNIT + PAGE)), WRONG_HEAP);
    assert_int_equal(offer(0, first_block(2 * UNIT)), VALID);
}

static void test_span_inside_a_large_block_is_refused(void **state)
{
    (void)state;
    assert_int_equal(offer(0, first_block(2 * UNIT + PAGE)), VALID);
    assert_int_equal(offer(2, first_block(SMALL)), WRONG_HEAP);
    assert_int_equal(offer(3, first_block(SMALL)), VALID);
}

static void test_span_where_the_program_has_a_mapping_is_refused(void **state)
{
    (void)state;
    uintptr_t address = unit_address(arena, 0);
    assert_true(os_map_at(address, PAGE, PROT_READ | PROT_WRITE));
    assert_int_equal(offer(0, first_block(SMALL)), WRONG_HEAP);
    assert_int_equal(munmap((void *)address, PAGE), 0);
    assert_int_equal(offer(0, first_block(SMALL)), VALID);
}

static void test_holes_are_filled_only_while_the_span_is_lent(void **state)
{
    (void)state;
    assert_int_equal(offer(0, first_block(SMALL)), VALID);
    lend(0);
    span_recall_all();
    assert_int_equal(offer(0, hole(SMALL)), WRONG_HEAP);
    lend(0);
    assert_int_equal(offer(0, hole(SMALL)), VALID);
}

static void test_holes_take_only_blocks_of_the_spans_size(void **state)
{
    (void)state;
    assert_int_equal(offer(0, first_block(SMALL)), VALID);
    lend(0);
    assert_int_equal(offer(0, hole(SMALL / 2)), WRONG_HEAP);
    assert_int_equal(offer(0, hole(SMALL)), VALID);
}

static void test_hole_that_holds_a_block_is_refused_until_it_is_freed(void **state)
{
    (void)state;
    assert_int_equal(offer(0, first_block(SMALL)), VALID);
    lend(0);
    assert_int_equal(offer(0, hole(SMALL)), VALID);
    assert_int_equal(offer(0, hole(SMALL)), WRONG_HEAP);
    span_free(unit_address(arena, 0) + SMALL);
    assert_int_equal(offer(0, hole(SMALL)), VALID);
}

/* A worker may have used a hole for a while, and written to it, without keeping it. */
static void test_every_block_in_use_must_have_been_avoided(void **state)
{
    (void)state;
    enum { SMALLEST = 16, LAST = SPAN_WORDS - 1 };
    struct span_change ends = first_block(SMALLEST), filling = hole(SMALLEST);
    ends.allocated[LAST] = UINT64_C(1) << 63;
    assert_int_equal(offer(0, ends), VALID);
    lend(0);
    assert_int_equal(offer(0, filling), WRONG_HEAP);
    filling.avoided[LAST] = ends.allocated[LAST];
    assert_int_equal(offer(0, filling), VALID);
}

#define TEST(name) cmocka_unit_test_setup(name, take_next_arena)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(test_span_in_use_is_refused_until_it_is_freed),
        TEST(test_large_block_may_not_reach_into_a_span_in_use),
        TEST(test_span_inside_a_large_block_is_refused),
        TEST(test_span_where_the_program_has_a_mapping_is_refused),
        TEST(test_holes_are_filled_only_while_the_span_is_lent),
        TEST(test_holes_take_only_blocks_of_the_spans_size),
        TEST(test_hole_that_holds_a_block_is_refused_until_it_is_freed),
        TEST(test_every_block_in_use_must_have_been_avoided),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
