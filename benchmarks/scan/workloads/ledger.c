/* ledger.c - reads and generates bank operations, and prints balances. */
#include "ledger.h"

#include <ctype.h>
#include <err.h>
#include <math.h>
#include <stdio.h>

enum { WIDTH = sizeof(struct operation) / sizeof(uint64_t), CENTS = 100, PERCENT = 100 };

/* Below this a double tells sixty-fourths of a cent apart. */
static const double LIMIT_IN_CENTS = 1e14;
#define LIMIT_TEXT "999999999999.99"

enum kind { DEPOSIT, WITHDRAW, INTEREST, RESET, KIND_COUNT };

static const struct {
    const char *name;
    enum kind kind;
} verbs[] = {
    {"deposit", DEPOSIT},   {"withdraw", WITHDRAW}, {"withdrawal", WITHDRAW},
    {"interest", INTEREST}, {"reset", RESET},
};

/* `amount` is in cents, or for interest in percent. */
static struct operation make_operation(enum kind kind, double amount)
{
    if (kind == INTEREST)
        return (struct operation){.scale = 1 + amount / PERCENT};
    return (struct operation){.scale = kind != RESET, .shift = kind == WITHDRAW ? -amount : amount};
}

static enum kind find_kind(const struct reader *reader)
{
    for (size_t i = 0; i < sizeof verbs / sizeof *verbs; i++)
        if (reader_is(reader, verbs[i].name))
            return verbs[i].kind;
    return KIND_COUNT;
}

static double read_percent(const struct reader *reader)
{
    struct reader number = *reader;
    number.length -= number.length > 1 && number.word[number.length - 1] == '%';
    double percent = reader_real(&number);
    if (percent <= -PERCENT)
        reader_reject(reader, "is not a rate above -100 percent");
    return percent;
}

/* As written, so 1.500 has three: it may mean 1500. An exponent moves the point. */
static double count_decimals(const struct reader *reader)
{
    const char *at = reader->word + strspn(reader->word, "+-0123456789");
    size_t digits = *at == '.' ? strspn(++at, "0123456789") : 0;
    at += digits;
    return (double)digits - (*at == 'e' || *at == 'E' ? strtod(at + 1, NULL) : 0);
}

static double read_cents(const struct reader *reader, enum kind kind)
{
    double cents = round(reader_real(reader) * CENTS);
    if (count_decimals(reader) > 2)
        reader_reject(reader, "has more than two decimals");
    if (cents < 0 && kind != RESET)
        reader_reject(reader, "is negative; deposits and withdrawals are not");
    if (fabs(cents) >= LIMIT_IN_CENTS)
        reader_reject(reader, "is past the limit of " LIMIT_TEXT);
    return cents;
}

/* Reads the amount that follows the current word. */
static struct operation read_operation(struct reader *reader, enum kind kind)
{
    struct reader verb = *reader;
    reader_advance(reader);
    if (!reader->length || reader->line != verb.line)
        reader_reject(&verb, "needs an amount after it");
    double amount = kind == INTEREST ? read_percent(reader) : read_cents(reader, kind);
    reader_advance(reader);
    if (kind == INTEREST && reader_is(reader, "%"))
        reader_advance(reader);
    return make_operation(kind, amount);
}

static struct operation read_opening(struct reader *reader)
{
    if (find_kind(reader) == KIND_COUNT)
        reader_skip_title(reader);
    if (reader_is(reader, "from"))
        return read_operation(reader, RESET);
    if (!reader->length || isalpha((unsigned char)*reader->word))
        return make_operation(RESET, 0);
    struct operation opening = make_operation(RESET, read_cents(reader, RESET));
    reader_advance(reader);
    return opening;
}

void ledger_read(struct problem *problem, struct reader *reader)
{
    struct operation *input = problem_resize(problem, 1, WIDTH);
    input[0] = read_opening(reader);
    for (size_t i = 1; reader->length; i++) {
        enum kind kind = find_kind(reader);
        if (kind == KIND_COUNT)
            reader_reject(reader, "is not deposit, withdraw, interest or reset");
        input = problem_resize(problem, i + 1, WIDTH);
        input[i] = read_operation(reader, kind);
    }
}

void ledger_generate(struct problem *problem, size_t length)
{
    enum { RESET_EVERY = 5000, INTEREST_EVERY = 16, LARGEST_CENTS = 50000, OPENING_CENTS = 100000 };
    static const double RATE = 0.125;
    struct operation *input = problem_resize(problem, length + 1, WIDTH);
    input[0] = make_operation(RESET, OPENING_CENTS);
    for (size_t i = 1; i <= length; i++) {
        uint64_t choice = random_word(2 * i);
        double cents = (double)(random_word(2 * i + 1) % LARGEST_CENTS);
        if (i % RESET_EVERY == 0)
            input[i] = make_operation(RESET, cents);
        else if (choice / 2 % INTEREST_EVERY == 0)
            input[i] = make_operation(INTEREST, RATE);
        else
            input[i] = make_operation(choice % 2 ? DEPOSIT : WITHDRAW, cents);
    }
}

void ledger_settle(struct problem *problem)
{
    double *balances = problem->output;
    for (size_t i = 0; i < problem->length; i++) {
        balances[i] = round(balances[i]) + 0; /* the sum is never a negative zero */
        if (!(fabs(balances[i]) < LIMIT_IN_CENTS))
            errx(EXIT_FAILURE, "operation %zu takes the balance past the limit of " LIMIT_TEXT, i);
    }
    problem->output_words = problem->length;
}

void ledger_print(const struct problem *problem)
{
    const double *balances = problem->output;
    for (size_t i = 1; i < problem->length; i++)
        printf("%.2f\n", balances[i] / CENTS);
}
