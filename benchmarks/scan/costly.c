/* costly.c - a reversible scrambler whose rounds the processor cannot overlap. */
#include "costly.h"

#include <string.h>

/* Their product is 1 modulo 2^64. */
static const uint64_t MULTIPLIER = 0x9e3779b97f4a7c15;
static const uint64_t INVERSE = 0xf1de83e19937733d;

enum { HALF_WORD = 32, ROUNDS_TO_LOOK_RANDOM = 4 };

static uint64_t scramble(uint64_t word, unsigned rounds)
{
    for (unsigned i = 0; i < rounds; i++) {
        word *= MULTIPLIER;
        word ^= word >> HALF_WORD;
    }
    return word;
}

uint64_t costly(uint64_t word, unsigned rounds)
{
    word = scramble(word, rounds);
    for (unsigned i = 0; i < rounds; i++) {
        word ^= word >> HALF_WORD;
        word *= INVERSE;
    }
    return word;
}

void costly_copy(void *to, const void *from, size_t bytes, unsigned rounds)
{
    for (size_t at = 0; at < bytes; at += sizeof(uint64_t)) {
        uint64_t word;
        memcpy(&word, (const char *)from + at, sizeof word);
        word = costly(word, rounds);
        memcpy((char *)to + at, &word, sizeof word);
    }
}

uint64_t random_word(uint64_t index)
{
    return scramble(index + 1, ROUNDS_TO_LOOK_RANDOM);
}
