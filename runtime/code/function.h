/*
 * function.h - finds the instructions that lead to another, within its function.
 *
 * Instructions cannot be decoded backwards with any certainty. So this starts
 * where the unwind table says that the function does, and follows its branches.
 */
#ifndef BOP_CODE_FUNCTION_H
#define BOP_CODE_FUNCTION_H

#include "text.h"

enum { MAX_BRANCHES = 4 };

struct ways_in {
    struct instruction *before; /* the one that falls through to it, or NULL */
    size_t branch_count;
    struct instruction *branches[MAX_BRANCHES];
};

/* Ways through jump tables, or from other functions, are missed. */
struct ways_in function_ways_in(uintptr_t address);

#endif
