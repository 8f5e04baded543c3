/*
 * settings.h - the BOP_* environment variables.
 */
#ifndef BOP_SETTINGS_H
#define BOP_SETTINGS_H

#include "policy/choice.h"

enum { MAX_WORKERS = 256 };

struct settings {
    unsigned cores;
    unsigned workers; /* 0 runs sequentially */
    struct policy_choice policy;
    bool overlap_clocks;
    const char *stats_path;    /* absolute, or NULL */
    const char *outcomes_path; /* absolute, or NULL */
};

/* One variable, and the option of `bop run` that sets it. */
struct setting {
    const char *variable;
    const char *option;
    const char *argument; /* as the help names it; NULL if the option takes none... */
    const char *implied;  /* ...and then this is the value that it gives the variable */
    const char *help;
    const char *fallback; /* what is done about a value that cannot be used */
    /* Keeps a pointer to `text`. On failure, writes to `why` what is accepted. */
    bool (*parse)(const char *text, struct settings *settings, char *why, size_t why_size);
};

enum setting_id {
    SETTING_WORKERS,
    SETTING_POLICY,
    SETTING_CLOCKS,
    SETTING_STATS,
    SETTING_OUTCOMES,
    SETTING_COUNT
};

extern const struct setting setting_table[SETTING_COUNT];

/*
 * Copies a value, making a relative path in it absolute, so that it means the
 * same after a chdir. Returns false if the result does not fit.
 */
bool setting_anchor(enum setting_id id, const char *text, char *anchored, size_t size);

/* Notes the variables and the working directory before the program can change them. */
void settings_capture(void);

/*
 * Interprets what was captured. A value that cannot be used gets one line on
 * stderr and its default. Uses no stdio stream; may change errno.
 */
void settings_load(struct settings *settings);

#endif
