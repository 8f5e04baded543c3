/*
 * trace.h - reads a text of 1 (profitable) and 0 for each instance of a region.
 */
#ifndef BOP_REPLAY_TRACE_H
#define BOP_REPLAY_TRACE_H

#include <stdbool.h>
#include <stddef.h>

enum { TRACE_MAX_MIB = 64 };

struct trace {
    char *outcomes; /* a string of '1' and '0', to free() */
    size_t length;  /* at least 1 */
};

/* "-" is standard input. On failure, says why on stderr. */
bool trace_read(const char *path, struct trace *trace);

#endif
