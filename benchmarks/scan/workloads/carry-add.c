/*
 * carry-add.c - the sum of two long decimal integers, by carry lookahead.
 *
 * A block's summary says what it does to a carry: it kills it, generates one,
 * or propagates whatever comes in. The least significant column is first.
 */
#include "../costly.h"
#include "../workload.h"

#include <err.h>
#include <inttypes.h>
#include <stdio.h>

enum { LIMB_DIGITS = 18, RADIX = 10, OPERANDS = 2 };
static const uint64_t BASE = 1000000000000000000;

struct column {
    uint64_t limbs[OPERANDS];
};

/* The first two are also the carry that leaves. */
enum effect { KILL, GENERATE, PROPAGATE };

/* Returns a reader whose word is the operand's digits. */
static struct reader read_operand(struct reader *reader)
{
    if (!reader->length)
        errx(EXIT_FAILURE, "%s: line %zu: the input ends before two integers", reader->name,
             reader->line);
    reader_refuse_groups(reader);
    struct reader digits = *reader;
    if (digits.length > 1 && *digits.word == '+') {
        digits.word++;
        digits.length--;
    }
    if (strspn(digits.word, "0123456789") != digits.length)
        reader_reject(reader, "is not a decimal integer of 0 or more");
    reader_advance(reader);
    return digits;
}

static uint64_t limb_of(const struct reader *digits, size_t index)
{
    size_t end = digits->length - MIN(digits->length, index * LIMB_DIGITS);
    uint64_t limb = 0;
    for (size_t i = end - MIN(end, LIMB_DIGITS); i < end; i++)
        limb = limb * RADIX + (uint64_t)(digits->word[i] - '0');
    return limb;
}

static void read_input(struct problem *problem, struct reader *reader)
{
    reader_skip_title(reader);
    struct reader first = read_operand(reader);
    struct reader second = read_operand(reader);
    if (reader->length)
        reader_reject(reader, "follows the two integers; write each without spaces or line breaks");
    size_t length = howmany(MAX(first.length, second.length), LIMB_DIGITS);
    struct column *input = problem_resize(problem, length, OPERANDS);
    for (size_t i = 0; i < length; i++)
        input[i] = (struct column){{limb_of(&first, i), limb_of(&second, i)}};
}

static void generate(struct problem *problem, size_t length)
{
    struct column *input = problem_resize(problem, length, OPERANDS);
    for (size_t i = 0; i < length; i++)
        input[i] = (struct column){{random_word(2 * i) % BASE, random_word(2 * i + 1) % BASE}};
}

/* Returns the carry that leaves. A mask stands in for a branch that could not be predicted. */
static uint64_t add_column(struct column column, uint64_t carry, uint64_t *limb)
{
    uint64_t sum = column.limbs[0] + column.limbs[1] + carry;
    carry = sum >= BASE;
    *limb = sum - (BASE & -carry);
    return carry;
}

static void store_last_carry(struct problem *problem, uint64_t carry)
{
    ((uint64_t *)problem->output)[problem->length] = carry;
    problem->output_words = problem->length + 1;
}

static void by_loop(struct problem *problem)
{
    const struct column *input = problem->input;
    uint64_t *output = problem->output;
    size_t length = problem->length;
    unsigned cost = problem->settings.cost;
    uint64_t carry = 0;
    if (cost)
        for (size_t i = 0; i < length; i++) {
            struct column column;
            costly_copy(&column, &input[i], sizeof column, cost);
            carry = add_column(column, carry, &output[i]);
        }
    else
        for (size_t i = 0; i < length; i++)
            carry = add_column(input[i], carry, &output[i]);
    store_last_carry(problem, carry);
}

/* The highest column that does not propagate decides, and that is nearly always the top one. */
static void look_ahead(void *context, size_t begin, size_t end, void *summary)
{
    const struct column *columns = problem_evaluate(context, begin, end);
    enum effect effect = PROPAGATE;
    for (size_t i = end; i > begin && effect == PROPAGATE; i--) {
        uint64_t sum = columns[i - 1].limbs[0] + columns[i - 1].limbs[1];
        if (sum != BASE - 1)
            effect = sum >= BASE ? GENERATE : KILL;
    }
    *(enum effect *)summary = effect;
}

static void combine(void *context, void *left, const void *right)
{
    (void)context;
    enum effect higher = *(const enum effect *)right;
    if (higher != PROPAGATE)
        *(enum effect *)left = higher;
}

static void add_block(void *context, size_t begin, size_t end, void *running)
{
    const struct problem *problem = context;
    const struct column *columns = problem_recall(problem, begin, end);
    uint64_t *output = problem->output;
    uint64_t carry = *(enum effect *)running;
    for (size_t i = begin; i < end; i++)
        carry = add_column(columns[i], carry, &output[i]);
    *(enum effect *)running = carry ? GENERATE : KILL;
}

static void by_scan(struct problem *problem)
{
    enum effect effect = KILL;
    struct bop_scan_job job = {
        .size = sizeof effect, .leaf1 = look_ahead, .combine = combine, .leaf2 = add_block};
    problem_scan(problem, job, &effect);
    store_last_carry(problem, effect);
}

static void print(const struct problem *problem)
{
    const uint64_t *limbs = problem->output;
    size_t top = problem->length;
    while (top > 0 && limbs[top] == 0)
        top--;
    printf("%" PRIu64, limbs[top]);
    for (size_t i = top; i > 0; i--)
        printf("%0*" PRIu64, LIMB_DIGITS, limbs[i - 1]);
    putchar('\n');
}

const struct workload workload_carry_add = {
    .name = "carry-add",
    .about = "the sum of two long integers",
    .light_shape = BOP_SCAN_TREE,
    .heavy_shape = BOP_SCAN_TREE,
    .read = read_input,
    .generate = generate,
    .methods = {[METHOD_SCAN] = by_scan, [METHOD_LOOP] = by_loop},
    .print = print,
};
