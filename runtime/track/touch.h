/*
 * touch.h - chooses between whole pages and exact bytes when a page is first touched.
 *
 * Any choice here is safe. A page is opened whole when it is likely to be the
 * same in home, and shared when it is likely to hold other instances' data.
 */
#ifndef BOP_TRACK_TOUCH_H
#define BOP_TRACK_TOUCH_H

#include "pages.h"

/* An instruction that reads what is then updated in place will next read other instances' pages. */
void touch_note_update(uintptr_t page);
/* The mapping, if a worker may make this access. */
const struct mapping *touch_mapping(uintptr_t address, bool is_write);
/* Up to `most` pages from `page` on, neither known to differ nor yet open to the access. */
struct range touch_run_from(uintptr_t page, intptr_t step, size_t most,
                            const struct mapping *mapping, bool is_write);
/* Handles the first access to a closed page, or the first write to one that is open for reading. */
void touch_first(uintptr_t pc, uintptr_t address, const struct mapping *mapping, bool is_write);
/* Scratch data that has been overwritten from end to end needs no more stubs. */
void touch_release_if_overwritten(uintptr_t start);

#endif
