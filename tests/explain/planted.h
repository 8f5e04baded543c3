/*
 * Shared by the programs here. Each has one cause of lost work, which -DCURED removes as
 * bop explain advises. Its first comment says what the report must hold, and comments such as
 * "read, written" mark the lines that the report must name; see test_explain.py.
 */
#ifndef BOP_TESTS_PLANTED_H
#define BOP_TESTS_PLANTED_H

#include "work.h"

enum { COUNT = 200, MICROS = 1000 };

static uint64_t results[COUNT];

static inline int finish(void)
{
    printf("%016" PRIx64 "\n", checksum(results, sizeof results));
    return 0;
}

#endif
