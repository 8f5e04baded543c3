/* sort.c - Hoare's quicksort with sampled pivots, and insertion for short runs. */
#include "sort.h"

#include "../costly.h"

#include <limits.h>

enum { SHORT_RUN = 32, SAMPLES = 3 };

struct run {
    int32_t *keys;
    size_t count;
};

static void insertion_sort(int32_t *keys, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        int32_t key = keys[i];
        size_t hole = i;
        for (; hole > 0 && keys[hole - 1] > key; hole--)
            keys[hole] = keys[hole - 1];
        keys[hole] = key;
    }
}

int32_t sample_median(const int32_t *keys, size_t count, size_t samples)
{
    int32_t sample[MAX_SAMPLES];
    for (size_t i = 0; i < samples; i++)
        sample[i] = keys[random_word(count + i) % count];
    insertion_sort(sample, samples);
    return sample[samples / 2];
}

/* Returns a length from 1 to count - 1: no key before it is greater than any key after. */
static size_t partition(int32_t *keys, size_t count)
{
    int32_t pivot = sample_median(keys, count, SAMPLES);
    size_t low = 0;
    size_t high = count - 1;
    for (;; low++, high--) {
        while (keys[low] < pivot)
            low++;
        while (keys[high] > pivot)
            high--;
        if (low >= high)
            return low ? low : 1;
        int32_t key = keys[low];
        keys[low] = keys[high];
        keys[high] = key;
    }
}

void sort_keys(int32_t *keys, size_t count)
{
    /* The longer side waits, so each waiting run halves the one in hand. */
    struct run waiting[sizeof count * CHAR_BIT];
    size_t depth = 0;
    waiting[depth++] = (struct run){keys, count};
    while (depth > 0) {
        struct run run = waiting[--depth];
        while (run.count > SHORT_RUN) {
            size_t split = partition(run.keys, run.count);
            struct run low = {run.keys, split};
            struct run high = {run.keys + split, run.count - split};
            waiting[depth++] = low.count > high.count ? low : high;
            run = low.count > high.count ? high : low;
        }
        insertion_sort(run.keys, run.count);
    }
}
