/*
 * variables.h - finds the variable, field and element at an address.
 */
#ifndef BOP_EXPLAIN_VARIABLES_H
#define BOP_EXPLAIN_VARIABLES_H

#include "image.h"

/* The compiler may have scattered a variable; this is then one piece of it. */
struct variable {
    struct range extent;
    size_t offset; /* of the piece in the variable */
    const char *name;
    const char *function; /* that declares it, or NULL */
    Dwarf_Die type;
};

struct variables {
    struct variable *list;
    size_t count;
};

/* The globals and statics of a module. Read once. */
const struct variables *variables_of_module(Dwfl_Module *module);
void variables_forget_module(Dwfl_Module *module);
/* Adds those that live in a function's frame. */
void variables_add_frame(struct variables *variables, Dwfl *image, const struct frame *frame);

/* NULL if there is none. */
const struct variable *variables_find(const struct variables *variables, uintptr_t address);

/* As in "grid[3].mass", or "grid[].mass" without indices. */
const char *variable_path(const struct variable *variable, uintptr_t address, bool with_indices);

#endif
