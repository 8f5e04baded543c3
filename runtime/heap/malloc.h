/*
 * malloc.h - home's allocation functions, once it has had workers.
 */
#ifndef BOP_HEAP_MALLOC_H
#define BOP_HEAP_MALLOC_H

/* Routes every way of freeing a block through the runtime. Call it again after a dlopen. */
void malloc_take_over(void);
void home_free(void *block);

#endif
