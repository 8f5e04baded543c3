/*
 * map.h - the program's mappings, as a worker knows them.
 */
#ifndef BOP_TRACK_MAP_H
#define BOP_TRACK_MAP_H

#include "inheritance.h"

/* Takes away all access to memory that is neither trusted nor the runtime's. */
bool map_protect_all(void);
/* Screened code runs only once its page is admitted, which fails if it must not. */
bool map_is_screened(uintptr_t address);
bool map_admit_code(uintptr_t address);
/* NULL if nothing is mapped there. */
const struct mapping *map_find(uintptr_t address);
/* Notes a protected mapping where there was none. */
void map_add(struct mapping mapping);
/* Makes sure that `range` is mapped, on the guess that home has zeros wherever it was not. */
bool map_ensure(struct range range);
/* Puts a whole mapping out of bounds, and frees its memory. */
bool map_forbid(struct range range);
/* The end of the last mapping in `area`, or its start if there is none. */
uintptr_t map_first_free(struct range area);
void map_protect(uintptr_t start, size_t size, int protection);

#endif
