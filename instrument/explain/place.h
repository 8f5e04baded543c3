/*
 * place.h - where something happened, in terms of the user's own code.
 */
#ifndef BOP_EXPLAIN_PLACE_H
#define BOP_EXPLAIN_PLACE_H

#include "image.h"

#include <jansson.h>

enum { PLACE_DEPTH = 4 };

struct spot {
    const char *function; /* may be NULL */
    const char *file;     /* the source, or the module if there is no line */
    unsigned line;
    uintptr_t offset; /* in the module, if there is no line */
};

struct place {
    const char *through;            /* the library function that the user's code called, or NULL */
    size_t depth;                   /* 0 if none of the user's code was found */
    struct spot spots[PLACE_DEPTH]; /* the user's line, and then its callers */
};

/* Where an event's snapshot was taken. The callers end at the marker's function. */
struct place place_of_event(Dwfl *image, const struct event *event);
/* From return addresses, innermost first. A zero ends them early. */
struct place place_of_callers(Dwfl *image, const uintptr_t *callers, size_t count);

bool place_same_line(const struct place *a, const struct place *b);

/* As in "sim.c:41", or "sim+0x1234". */
const char *place_spot_text(const struct spot *spot);
/* As in "sim.c:41 in step(), called at sim.c:60 in main()". */
const char *place_text(const struct place *place);
/* Adds "()" unless the name has its parameters. */
const char *place_function_text(const char *name);
json_t *place_json(const struct place *place);

#endif
