/* A scan whose operator rounds gives the same bytes, in every array function of <bop/scan.h>. */
#include <bop/scan.h>

#include <stdio.h>

enum { LENGTH = 1001, BLOCK = 25, DELAY = 20000 };

static double in[LENGTH], out[LENGTH];

static void add_slowly(void *context, void *left, const void *right)
{
    volatile double addend = *(const double *)right;
    (void)context;
    for (int i = 0; i < DELAY; i++)
        addend = -addend;
    *(double *)left += addend;
}

static void print(int status, const double *total)
{
    printf("status %d, total %a\n", status, *total);
    for (int i = 0; i < LENGTH; i++)
        printf("%a\n", out[i]);
}

int main(void)
{
    const struct bop_scan_array array = {LENGTH, BLOCK, sizeof *in, in, out, add_slowly, NULL};
    double total = 0;
    for (int i = 0; i < LENGTH; i++)
        in[i] = (i % 2 ? 1e9 : -0.1) / (i + 1);
    print(bop_inclusive_scan(&array, &total, &total), &total);
    print(bop_exclusive_scan(&array, &total, &total), &total);
    print(bop_reduce(&array, &total, &total), &total);
    print(bop_allreduce(&array, &total, &total), &total);
    return 0;
}
