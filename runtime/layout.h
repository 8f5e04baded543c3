/*
 * layout.h - the addresses that the runtime keeps for itself.
 *
 * They lie between where Linux puts executables and where it puts mappings, so
 * only a program that asks for one gets one; that ends speculation. They are
 * mapped as they are needed, never over anything that is there.
 */
#ifndef BOP_LAYOUT_H
#define BOP_LAYOUT_H

#include "os.h"

/* Heap blocks that workers allocate: an arena for each worker. */
#define HEAP_BASE ((uintptr_t)0x200000000000)
#define HEAP_ARENA_SIZE (16 * GIB)

/* Mappings that workers make on the program's behalf: an area for each worker. */
#define GUESS_BASE ((uintptr_t)0x240000000000)
#define GUESS_AREA_SIZE (32 * GIB)

/* A worker's own tables, somewhere in this range. Home has nothing here. */
#define PRIVATE_BASE ((uintptr_t)0x300000000000)
#define PRIVATE_END ((uintptr_t)0x400000000000)

#define RESERVED_RANGE ((struct range){HEAP_BASE, PRIVATE_END})

#endif
