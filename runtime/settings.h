/*
 * settings.h - the BOP_* environment variables.
 */
#ifndef BOP_SETTINGS_H
#define BOP_SETTINGS_H

#include "policy/choice.h"

enum { MAX_WORKERS = 256 };

struct settings {
    unsigned workers; /* 0 runs sequentially */
    struct policy_choice policy;
    bool overlap_clocks;
    const char *stats_path;    /* absolute, or NULL */
    const char *outcomes_path; /* absolute, or NULL */
};

/* Notes the variables and the working directory before the program can change them. */
void settings_capture(void);

/*
 * Interprets what was captured. A value that cannot be used gets one line on
 * stderr and its default. Uses no stdio stream; may change errno.
 */
void settings_load(struct settings *settings);

#endif
