/*
 * options.h - reads a subcommand's options and prints its help, from one description.
 */
#ifndef BOP_OPTIONS_H
#define BOP_OPTIONS_H

#include "settings.h"

/* An option of the subcommand's own. Exactly one of the destinations is set. */
struct own_option {
    const char *name;
    const char *argument; /* as the help names it; NULL for a flag */
    const char *help;
    bool *flag;
    const char **text;
    unsigned *count; /* from 1 to MAX_COUNT */
};

enum { MAX_COUNT = 10000 };

#define SETTING_BIT(id) (1u << (id))
#define ALL_SETTINGS (SETTING_BIT(SETTING_COUNT) - 1)
#define TUNING_SETTINGS                                                                            \
    (SETTING_BIT(SETTING_WORKERS) | SETTING_BIT(SETTING_POLICY) | SETTING_BIT(SETTING_CLOCKS))

struct syntax {
    const char *operands;
    const char *description;          /* ends in a newline */
    const struct own_option *options; /* ends with a NULL name */
    unsigned settings;                /* these get an option that sets their variable */
    bool runs_program;                /* options end at the first operand, which is required */
};

/*
 * Returns the operands, which end with NULL. Exits after --help, and with one line and
 * EXIT_USAGE on a mistake. argv[0] is the subcommand's name.
 */
char **options_parse(const struct syntax *syntax, int argc, char **argv);

#endif
