/* Exceptions work inside a C++ library of a C program, which itself links no unwinder.
 *
 * library: thrower.cc
 * libs: -lthrower
 * adoption: 25% */
#define _GNU_SOURCE
#include <bop.h>

#include "work.h"

enum { N = 100 };

unsigned long complaint_length(unsigned long value);

static uint64_t out[N];

int main(void)
{
    for (int i = 0; i < N; i++) {
        BeginPPR();
        out[i] = work(complaint_length(3 * i), 500);
        out[i] = work(out[i] + complaint_length(out[i]), 500);
        EndPPR();
    }
    show("out", out, N);
    return 0;
}
