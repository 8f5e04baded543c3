/*
 * policy.h - decides which instances of a region are worth speculating.
 *
 * A plug-in is a shared library that defines `bop_policy`; select it with
 * BOP_POLICY=./mine.so. The built-in policies use the same interface. A policy
 * changes only how long a program takes, never its result.
 *
 * Every function runs in the program's own process, inside a marker and with
 * signals blocked. It should be quick, and must not touch the program's state:
 * no stdio, no rand(), no malloc().
 */
#ifndef BOP_POLICY_H
#define BOP_POLICY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define BOP_POLICY_VERSION 1
#define BOP_POLICY_MAX_PARAMETERS 8
#define BOP_POLICY_MAX_STATE 1024

/* A number that users set with BOP_POLICY=policy,name=value. The range is inclusive. */
struct bop_parameter {
    const char *name;
    double preset, lowest, highest;
};

/* What is known about a region when one of its instances begins. */
struct bop_situation {
    /* The recent mean length of an instance, or 0 while unknown. */
    uint64_t instance_ns;
    /* Whether the runtime watches data on which speculation has failed... */
    bool watching;
    /* ...and if so, how many instances in a row have left that data alone. */
    uint64_t calm;
    /* What it would cost to fork workers for it; 0 if they are ready, or have yet to be tried. */
    uint64_t start_ns;
    /* Since the program's first marker: the time, and what all regions have gained or lost. */
    uint64_t elapsed_ns;
    int64_t gained_ns;
};

/* What came of one speculation. Short instances are speculated several at a time. */
struct bop_outcome {
    /* Whether most of the work was adopted. */
    bool success;
    uint64_t instances;
    /* Time that the program gained, after all overheads; negative for a loss. */
    int64_t saved_ns;
    /* CPU time, in all processes, beyond what the sequential run spends. */
    uint64_t wasted_ns;
    /* Whether it failed on data that the runtime did not know of, and now allows for. */
    bool was_instructive;
};

struct bop_policy {
    /* BOP_POLICY_VERSION. A plug-in of another version is refused. */
    unsigned version;
    const char *name;
    const struct bop_parameter *parameters;
    size_t parameter_count;
    /* Each region gets this many zeroed bytes, suitably aligned, as `state`. */
    size_t state_size;
    /* Called once for each region, with a value for each parameter. May be NULL. */
    void (*start)(void *state, const double *values);
    /*
     * Returns 0 to speculate. Any other number declines that many instances,
     * starting with this one; the policy is not asked about them again.
     */
    uint64_t (*decide)(void *state, const struct bop_situation *situation);
    /* Reports how a speculation went. May be NULL. */
    void (*record)(void *state, const struct bop_outcome *outcome);
};

/* The one symbol that a plug-in defines. */
extern __attribute__((visibility("default"))) const struct bop_policy bop_policy;

#ifdef __cplusplus
}
#endif

#endif
