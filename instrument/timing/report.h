/*
 * report.h - shows a contest: its progress, its table and its JSON.
 */
#ifndef BOP_REPORT_H
#define BOP_REPORT_H

#include "contest.h"

#include <jansson.h>

/* A line on stderr, if that is a terminal. Erase it before printing anything else. */
void report_progress(const char *label, size_t done, size_t total);
void report_progress_end(void);

/* Prints the title, and then, once the contest has run, a row for each contender. */
void report_title(const char *title);
void report_table(const struct contest *contest);

json_t *report_json(const struct contest *contest);

/* A wait(2) status in words. Lasts until the command ends. */
const char *report_status(int status);

#endif
