/* problem.h - the arrays of one run, and what the workloads' scans have in common. */
#ifndef SCAN_PROBLEM_H
#define SCAN_PROBLEM_H

#include "reader.h"

#include <bop/scan.h>

#include <stdbool.h>
#include <stdint.h>
#include <sys/param.h>

/* The most 64-bit words that an input may have. */
enum { MAX_WORDS = 100000000 };

/* What the command line says about the computation. */
struct settings {
    unsigned cost; /* rounds of the costly function; 0 in a light form */
    size_t block;
    enum bop_scan_shape shape;
    bool show_blocks;
    bool has_pivot;
    int32_t pivot;
    double epsilon;
};

struct problem {
    struct settings settings;
    size_t length; /* elements in the input */
    size_t width;  /* words in an element */
    size_t capacity;
    void *input;
    void *values; /* the input after the costly function; the input itself in a light form */
    void *output;
    size_t output_words; /* how many of them are results */
    size_t rounds;       /* that an iteration took */
};

/* Makes the input `length` elements of `width` words, keeping those it has, and returns it. */
void *problem_resize(struct problem *problem, size_t length, size_t width);

/* Appends every remaining word of the text as one element. */
void problem_read_integers(struct problem *problem, struct reader *reader);

/* Allocates the values, and an output of `room` times the input's words and one more. */
void problem_prepare(struct problem *problem, size_t room);
void problem_free(struct problem *problem);

/* For leaf1: computes the block's values and returns the whole array. */
const void *problem_evaluate(const struct problem *problem, size_t begin, size_t end);

/* For leaf2: the same, unless leaf1 has already computed them. */
const void *problem_recall(const struct problem *problem, size_t begin, size_t end);

/*
 * Scans the whole input with the job's functions, in the blocks and the shape
 * of the settings. `running` holds the starting value and receives the total.
 */
void problem_scan(struct problem *problem, struct bop_scan_job job, void *running);

/* Calls `body` on each block of `length` elements, as one instance of a region. */
void problem_each_block(const struct problem *problem, size_t length,
                        void (*body)(const struct problem *problem, size_t begin, size_t end));

/* Ends the program if a function of <bop/scan.h> has failed. */
void require_scan(int status);

/* A combine function for summaries that are one uint64_t, modulo 2^64. */
void add_words(void *context, void *left, const void *right);

/* Prints signed words on one line. */
void print_row(const int64_t *words, size_t count);

/* Prints words of the output as signed integers, one a line. */
void problem_print_words(const struct problem *problem, size_t begin, size_t end);

#endif
