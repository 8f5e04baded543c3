/*
 * room.h - keeps the program's mappings apart from the addresses that workers use unrecorded.
 *
 * A worker's tables, its stubs and its free heap are not tracked. If home had the program's data
 * at one of those addresses, a segment could read it there unchecked.
 */
#ifndef BOP_HOME_ROOM_H
#define BOP_HOME_ROOM_H

#include "os.h"

/* Whether home has nothing where this worker may keep its tables or extend its heap. */
bool room_is_free(unsigned lane);
/* Whether any worker may use part of `range` for those. */
bool room_is_needed(struct range range);
/* The addresses that a system call of the program's would take, or asks for. */
struct range room_claimed_by(long number, const uintptr_t *arguments);

/* Reserves a window for stubs near a module's code, unless it has one. */
void room_reserve_window(struct range code, uintptr_t unwind_table);
/* Drops the windows of all code but that in `loaded`, since other code may come to lie there. */
void room_keep_windows(const struct range *loaded, size_t count);
bool room_has_window_in(struct range range);
/* Unmaps the windows in `range`. No segment may be adopted until the next fork. */
void room_yield_windows(struct range range);

#endif
