/* sort.h - a plain sequential quicksort. */
#ifndef SCAN_SORT_H
#define SCAN_SORT_H

#include <stddef.h>
#include <stdint.h>

void sort_keys(int32_t *keys, size_t count);

/* The median of `samples` keys from pseudo-random places. Both counts are at least 1. */
enum { MAX_SAMPLES = 255 };
int32_t sample_median(const int32_t *keys, size_t count, size_t samples);

#endif
