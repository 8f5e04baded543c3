/*
 * bits.h - bitmaps, as arrays of 64-bit words.
 */
#ifndef BOP_BITS_H
#define BOP_BITS_H

#include "os.h"

static inline bool bits_test(const uint64_t *bits, size_t at)
{
    return bits[at / 64] >> at % 64 & 1;
}

static inline void bits_set(uint64_t *bits, size_t from, size_t to)
{
    while (from < to) {
        size_t count = min(to - from, 64 - from % 64);
        bits[from / 64] |= ~UINT64_C(0) >> (64 - count) << from % 64;
        from += count;
    }
}

/* The first bit in [from, to) that equals `value`, or else `to`. */
static inline size_t bits_find(const uint64_t *bits, size_t from, size_t to, bool value)
{
    while (from < to) {
        uint64_t word = (value ? bits[from / 64] : ~bits[from / 64]) >> from % 64;
        if (word)
            return min(from + (size_t)__builtin_ctzll(word), to);
        from = round_down(from, 64) + 64;
    }
    return to;
}

/* Moves `run`, which starts as {0, 0}, to the next run of set bits below `count`. */
static inline bool bits_next_run(const uint64_t *bits, size_t count, struct range *run)
{
    run->start = bits_find(bits, run->end, count, true);
    run->end = bits_find(bits, run->start, count, false);
    return run->start < count;
}

#endif
