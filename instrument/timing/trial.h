/*
 * trial.h - runs a command once and times it.
 */
#ifndef BOP_TRIAL_H
#define BOP_TRIAL_H

#include <stdbool.h>

/* A list for `argv` or `env`. It lasts until the end of the enclosing block. */
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

struct invocation {
    const char *const *argv;
    const char *const *env; /* NAME=VALUE additions, or NULL */
    bool speculative;       /* with the library preloaded */
    const char *input;      /* the file on stdin, or NULL for none... */
    bool piped;             /* ...which arrives through a pipe */
};

struct trial {
    const char *out_path, *err_path; /* set by the caller; they receive stdout and stderr */
    int status;                      /* as from wait(2) */
    double seconds;
    double cpu_seconds; /* of all its processes */
    double peak_mb;     /* of its largest process */
    double adopted;     /* the share of instances, from 0 to 1; NAN if none was counted */
};

/* Ends the command if the program cannot be started. */
void trial_run(const struct invocation *invocation, struct trial *trial);

#endif
