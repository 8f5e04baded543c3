/* costly.h - the costly function of the heavy forms, and the numbers of generated input. */
#ifndef SCAN_COSTLY_H
#define SCAN_COSTLY_H

#include <stddef.h>
#include <stdint.h>

/*
 * Returns `word` the hard way: scrambles it `rounds` times and undoes each
 * round. A heavy form therefore has the results of the light one.
 */
uint64_t costly(uint64_t word, unsigned rounds);

/* The same for each 64-bit word of an object. `to` may be `from`. */
void costly_copy(void *to, const void *from, size_t bytes, unsigned rounds);

/* A pseudo-random word that depends on `index` alone. */
uint64_t random_word(uint64_t index);

#endif
