/*
 * plugin.h - loads a policy from a shared library.
 */
#ifndef BOP_POLICY_PLUGIN_H
#define BOP_POLICY_PLUGIN_H

#include <bop/policy.h>

/* Why `policy` cannot be run, as the rest of a sentence about its plug-in, or NULL. */
const char *policy_find_flaw(const struct bop_policy *policy);

/* The library stays loaded. On failure, returns NULL and writes the reason to `why`. */
const struct bop_policy *policy_load_plugin(const char *path, char *why, size_t why_size);

#endif
