/*
 * malloc.h - home's allocation functions, once it has had workers.
 */
#ifndef BOP_HEAP_MALLOC_H
#define BOP_HEAP_MALLOC_H

#include <stdbool.h>

/*
 * Routes every way of reaching the allocator through the runtime, or returns
 * false if the program has another. Call it again after a dlopen.
 */
bool malloc_take_over(void);
void home_free(void *block);
/* For when the program may be inside its allocator. */
void home_free_later(void *block);
/* For when it is not. */
void home_free_overdue(void);

#endif
