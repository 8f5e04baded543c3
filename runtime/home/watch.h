/*
 * watch.h - suspects that still cost whole instances. Home looks at them at each marker, so that
 * a change to one is noticed at once.
 */
#ifndef BOP_HOME_WATCH_H
#define BOP_HOME_WATCH_H

#include "os.h"

void watch_add(uintptr_t address);
bool watch_is_on(void);
bool watch_is_on_page(uintptr_t page);
/* Whether a watched byte has changed since the last call or correction. */
bool watch_has_changed(void);

#endif
