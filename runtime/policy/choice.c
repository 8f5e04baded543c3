/*
 * choice.c - turns "name,key=value,..." into a policy and its parameters.
 *
 * Runs inside the user's program, so it reads and writes numbers in the C
 * locale whatever the program has chosen, and uses no stdio stream.
 */
#include "choice.h"
#include "plugin.h"

#include <limits.h>
#include <locale.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct bop_policy *const built_in[] = {
    &policy_payoff, &policy_always, &policy_never, &policy_last_value, &policy_decayed_history,
};
enum { BUILT_IN_COUNT = sizeof built_in / sizeof built_in[0] };

struct message {
    char *text;
    size_t size;
};

__attribute__((format(printf, 2, 3))) static void append(struct message why, const char *format,
                                                         ...)
{
    size_t used = strlen(why.text);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(why.text + used, why.size - used, format, arguments);
    va_end(arguments);
}

/* Drops the blanks around `text`, in place. */
static char *trim(char *text)
{
    text += strspn(text, " \t");
    size_t length = strlen(text);
    while (length > 0 && strchr(" \t", text[length - 1]))
        text[--length] = '\0';
    return text;
}

static const struct bop_policy *find_policy(const char *name, struct message why)
{
    if (strchr(name, '/'))
        return policy_load_plugin(name, why.text, why.size);
    for (size_t i = 0; i < BUILT_IN_COUNT; i++)
        if (strcmp(name, built_in[i]->name) == 0)
            return built_in[i];
    append(why, "there is no policy \"%s\"; choose ", name);
    for (size_t i = 0; i < BUILT_IN_COUNT; i++)
        append(why, "%s, ", built_in[i]->name);
    append(why, "or the path of a plug-in, such as ./mine.so");
    return NULL;
}

static bool read_value(const struct bop_parameter *parameter, const char *text, double *value,
                       struct message why)
{
    char *end;
    *value = strtod(text, &end);
    if (end != text && !*end && *value >= parameter->lowest && *value <= parameter->highest)
        return true;
    append(why, "%s must be a number from %g to %g, not \"%s\"", parameter->name, parameter->lowest,
           parameter->highest, text);
    return false;
}

static bool assign(struct policy_choice *choice, char *assignment, struct message why)
{
    const struct bop_policy *policy = choice->policy;
    const char *key = trim(strsep(&assignment, "="));
    const char *value = assignment ? trim(assignment) : "";
    for (size_t i = 0; i < policy->parameter_count; i++)
        if (strcmp(key, policy->parameters[i].name) == 0)
            return read_value(&policy->parameters[i], value, &choice->values[i], why);

    append(why, "%s has no parameter \"%s\"; it takes", policy->name, key);
    for (size_t i = 0; i < policy->parameter_count; i++)
        append(why, "%s %s (%g to %g)", i ? "," : "", policy->parameters[i].name,
               policy->parameters[i].lowest, policy->parameters[i].highest);
    if (policy->parameter_count == 0)
        append(why, " none");
    return false;
}

static bool parse(char *text, struct policy_choice *choice, struct message why)
{
    choice->policy = find_policy(trim(strsep(&text, ",")), why);
    if (!choice->policy)
        return false;
    for (size_t i = 0; i < choice->policy->parameter_count; i++)
        choice->values[i] = choice->policy->parameters[i].preset;
    while (text)
        if (!assign(choice, strsep(&text, ","), why))
            return false;
    return true;
}

bool policy_choose(const char *text, struct policy_choice *choice, char *why, size_t why_size)
{
    struct message message = {why, why_size};
    why[0] = '\0';
    char copy[PATH_MAX];
    if (!memccpy(copy, text, '\0', sizeof copy)) {
        append(message, "a policy and its parameters must fit in %zu bytes", sizeof copy - 1);
        return false;
    }

    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    locale_t previous = uselocale(plain);
    struct policy_choice parsed = {0};
    bool accepted = parse(copy, &parsed, message);
    uselocale(previous);
    if (plain)
        freelocale(plain);

    if (accepted)
        *choice = parsed;
    return accepted;
}
