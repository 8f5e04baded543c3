/*
 * sample-text.h - input for the compression benchmarks.
 */
#ifndef BOP_SAMPLE_TEXT_H
#define BOP_SAMPLE_TEXT_H

#include <stddef.h>

/* The path of a scratch file with about `size` bytes of text, the same on every machine. */
const char *sample_text(size_t size);

#endif
