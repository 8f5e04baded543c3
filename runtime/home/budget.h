/*
 * budget.h - how much memory workers may take.
 */
#ifndef BOP_HOME_BUDGET_H
#define BOP_HOME_BUDGET_H

#include <stddef.h>

/* Beyond what it shares with home, for each of this many workers. */
size_t memory_for_each(unsigned workers, size_t resident);
size_t memory_resident(void);

#endif
