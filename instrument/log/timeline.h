/*
 * timeline.h - writes a log in the Chrome trace format, which Perfetto opens.
 */
#ifndef BOP_TIMELINE_H
#define BOP_TIMELINE_H

#include "log.h"

#include <stdio.h>

void timeline_write(const struct log *log, FILE *out);

#endif
