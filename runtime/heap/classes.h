/*
 * classes.h - block sizes: multiples of 16 up to 128, then four to each doubling.
 */
#ifndef BOP_HEAP_CLASSES_H
#define BOP_HEAP_CLASSES_H

#include "os.h"

static inline unsigned size_class(size_t size)
{
    if (size <= 128)
        return (unsigned)(size - (size != 0)) / 16;
    unsigned shift = 61 - (unsigned)__builtin_clzl(size - 1);
    return 4 * shift - 16 + (unsigned)((size - 1) >> shift);
}

static inline size_t class_size(unsigned class)
{
    return class < 8 ? 16 * ((size_t) class + 1) : (size_t)(5 + class % 4) << (class / 4 + 3);
}

#endif
