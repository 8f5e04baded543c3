/*
 * plugin.c - loads a policy from a shared library and checks that it can be run.
 */
#include "plugin.h"

#include <dlfcn.h>
#include <stdio.h>

#define QUOTE(text) #text
#define NUMBER(macro) QUOTE(macro)

static const char *find_parameter_flaw(const struct bop_policy *policy)
{
    if (policy->parameter_count > BOP_POLICY_MAX_PARAMETERS)
        return "has more than " NUMBER(BOP_POLICY_MAX_PARAMETERS) " parameters";
    if (policy->parameter_count > 0 && !policy->parameters)
        return "counts parameters but does not list them";
    if (policy->parameter_count > 0 && !policy->start)
        return "has parameters but no start function to receive them";
    for (size_t i = 0; i < policy->parameter_count; i++) {
        const struct bop_parameter *parameter = &policy->parameters[i];
        if (!parameter->name)
            return "has a parameter without a name";
        if (!(parameter->lowest <= parameter->preset && parameter->preset <= parameter->highest))
            return "has a parameter whose preset is outside its range";
    }
    return NULL;
}

const char *policy_find_flaw(const struct bop_policy *policy)
{
    if (!policy)
        return "does not define bop_policy; see <bop/policy.h>";
    /* The other members mean nothing until the version is known to match. */
    if (policy->version != BOP_POLICY_VERSION)
        return "was built for another version of <bop/policy.h>; "
               "rebuild it against version " NUMBER(BOP_POLICY_VERSION);
    if (!policy->name)
        return "has no name";
    if (!policy->decide)
        return "has no decide function";
    if (policy->state_size > BOP_POLICY_MAX_STATE)
        return "asks for more than " NUMBER(BOP_POLICY_MAX_STATE) " bytes of state";
    return find_parameter_flaw(policy);
}

const struct bop_policy *policy_load_plugin(const char *path, char *why, size_t why_size)
{
    /* Lazy binding would run the dynamic linker inside a marker. */
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        (void)snprintf(why, why_size, "cannot load the plug-in: %s", dlerror());
        return NULL;
    }
    const struct bop_policy *policy = dlsym(library, "bop_policy");
    const char *flaw = policy_find_flaw(policy);
    if (!flaw)
        return policy;
    (void)snprintf(why, why_size, "the plug-in %s %s", path, flaw);
    dlclose(library);
    (void)dlerror(); /* leaves no error of ours for the program to find */
    return NULL;
}
