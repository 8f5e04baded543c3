/*
 * scopes.h - the parts of the debug information that hold an instruction.
 */
#ifndef BOP_EXPLAIN_SCOPES_H
#define BOP_EXPLAIN_SCOPES_H

#include "image.h"

enum { MAX_SCOPES = 64 };

struct scopes {
    Dwfl_Module *module; /* may be NULL */
    Dwarf_Addr pc;       /* as the debug information counts */
    size_t count;        /* 0 without debug information */
    /* The compilation unit, the function, and then blocks and inlined calls, inwards. */
    Dwarf_Die dies[MAX_SCOPES];
};

void scopes_find(Dwfl *image, uintptr_t pc, struct scopes *scopes);

/* With its namespace and class where the compiler recorded them; or NULL. */
const char *scopes_name_of(Dwarf_Die *die);

/* Follows an attribute that refers to another entry. `to` may be `from`. */
bool scopes_follow(Dwarf_Die *from, unsigned attribute, Dwarf_Die *to);
uint64_t scopes_number(Dwarf_Die *die, unsigned attribute, uint64_t otherwise);

#define FOR_EACH_CHILD(child, parent)                                                              \
    for (Dwarf_Die child##_die,                                                                    \
         *(child) = dwarf_child(parent, &child##_die) ? NULL : &child##_die;                       \
         child; (child) = dwarf_siblingof(child, child) ? NULL : (child))

#endif
