/*
 * random.c - a seeded generator, so that a failure can be repeated.
 */
#include "setup.h"

static uint64_t generator;

void setup_seed(uint64_t seed)
{
    generator = seed;
}

uint64_t setup_random(void)
{
    uint64_t x = generator += UINT64_C(0x9e3779b97f4a7c15);
    x = (x ^ x >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    return x ^ x >> 27;
}

void setup_fill(void *to, size_t size)
{
    for (size_t i = 0; i < size / sizeof(uint64_t); i++)
        ((uint64_t *)to)[i] = setup_random();
}
