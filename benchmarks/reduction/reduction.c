/*
 * reduction.c - a sum in which a chosen share of terms depend on each other.
 *
 * Each instance sums one block of a pseudo-random series that starts from
 * `origin`. Some instances move the origin, so the next one depends on them.
 */
#include "../number.h"

#include <bop.h>
#include <getopt.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>

struct options {
    int instances, terms, percent, period, seed;
};

static const char usage[] =
    "usage: reduction [-d PERCENT] [-p PERIOD] [-n INSTANCES] [-t TERMS] [-s SEED]\n"
    "  -d  the share of instances on which the next one depends (default 0)\n"
    "  -p  put them at the end of each run of PERIOD instances (default 0: at random)\n"
    "  -n  the number of instances (default 1000)\n"
    "  -t  the terms that each instance sums (default 400000)\n"
    "  -s  chooses the series and the random instances (default 1)\n";

static uint64_t origin;

static uint64_t scramble(uint64_t value)
{
    value = (value ^ value >> 31) * UINT64_C(0x9e3779b97f4a7c15) + 1;
    return value ^ value >> 29;
}

static uint64_t sum_block(uint64_t term, int terms)
{
    uint64_t sum = 0;
    for (int i = 0; i < terms; i++) {
        term = scramble(term);
        sum += term;
    }
    return sum;
}

static bool moves_origin(const struct options *options, int instance)
{
    if (options->period > 0) {
        int64_t remaining = options->period - instance % options->period;
        return remaining * 100 <= (int64_t)options->percent * options->period;
    }
    uint64_t draw = scramble(scramble((uint64_t)options->seed << 32 | (uint64_t)instance));
    return draw % 100 < (uint64_t)options->percent;
}

static struct options read_options(int argc, char **argv)
{
    static const struct option long_options[] = {{"help", no_argument, NULL, 'h'}, {0}};
    struct options options = {.instances = 1000, .terms = 400000, .seed = 1};
    int letter;
    while ((letter = getopt_long(argc, argv, "d:hn:p:s:t:", long_options, NULL)) != -1) {
        if (letter == 'd')
            options.percent = number_option(letter, optarg, 0, 100);
        else if (letter == 'n')
            options.instances = number_option(letter, optarg, 0, INT_MAX);
        else if (letter == 'p')
            options.period = number_option(letter, optarg, 0, INT_MAX);
        else if (letter == 's')
            options.seed = number_option(letter, optarg, 0, INT_MAX);
        else if (letter == 't')
            options.terms = number_option(letter, optarg, 1, INT_MAX);
        else
            break;
    }
    if (letter != -1 || optind < argc) {
        (void)fputs(usage, letter == 'h' ? stdout : stderr);
        exit(letter == 'h' ? EXIT_SUCCESS : EXIT_BAD_USAGE);
    }
    return options;
}

int main(int argc, char **argv)
{
    struct options options = read_options(argc, argv);
    origin = scramble((uint64_t)options.seed);
    uint64_t total = 0;
    int dependent = 0;
    for (int i = 0; i < options.instances; i++) {
        BeginPPR();
        uint64_t sum = sum_block(origin + (uint64_t)i, options.terms);
        if (moves_origin(&options, i)) {
            origin = sum;
            dependent++;
        }
        total += sum;
        EndPPR();
    }
    printf("sum %016" PRIx64 ", %d of %d instances dependent\n", total, dependent,
           options.instances);
    if (fflush(stdout) != 0)
        err(EXIT_FAILURE, "cannot write the output");
    return EXIT_SUCCESS;
}
