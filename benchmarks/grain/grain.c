/*
 * grain.c - the loop out[i] = f(i), with f as long or as short as asked.
 *
 * Built once with the markers, and once with OpenMP in their place.
 */
#include "../number.h"

#include <bop.h>

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

/* A chain of dependent steps that touches no memory, so its time is in proportion to `steps`. */
static __attribute__((noinline)) uint64_t churn(uint64_t value, int steps)
{
    for (int step = 0; step < steps; step++)
        value = (value ^ (value >> 31)) * UINT64_C(0x9e3779b97f4a7c15) + 1;
    return value;
}

static void fill(uint64_t *out, int count, int steps)
{
#ifdef _OPENMP
#pragma omp parallel for
#endif
    for (int i = 0; i < count; i++) {
        BeginPPR();
        out[i] = churn(i, steps);
        EndPPR();
    }
}

int main(int argc, char **argv)
{
    int count = 1000, steps = 500000;
    int letter;
    while ((letter = getopt(argc, argv, "n:s:")) == 'n' || letter == 's')
        *(letter == 'n' ? &count : &steps) = number_option(letter, optarg, 1, INT_MAX);
    if (letter != -1 || optind < argc)
        errx(EXIT_BAD_USAGE, "usage: grain [-n INSTANCES] [-s STEPS_PER_INSTANCE]");

    uint64_t *out = calloc(count, sizeof *out);
    if (!out)
        err(EXIT_FAILURE, "cannot hold %d results", count);
    fill(out, count, steps);

    uint64_t digest = 0;
    for (int i = 0; i < count; i++)
        digest = 31 * digest + out[i];
    free(out);
    if (printf("%016" PRIx64 "\n", digest) < 0 || fflush(stdout) != 0)
        err(EXIT_FAILURE, "cannot write the output");
    return EXIT_SUCCESS;
}
