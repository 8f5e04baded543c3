/*
 * object.h - names what lies at an address in one of the program's processes.
 */
#ifndef BOP_EXPLAIN_OBJECT_H
#define BOP_EXPLAIN_OBJECT_H

#include "place.h"

enum storage {
    STORAGE_UNKNOWN,
    STORAGE_STATIC,
    STORAGE_LOCAL,
    STORAGE_HEAP,
    STORAGE_LIBRARY, /* a system library's own data */
};

struct object {
    enum storage storage;
    const char *name;   /* as in "grid[3].mass"; NULL if it has none */
    const char *family; /* as in "grid[].mass"; equal for all that is reported together */
    const char *owner;  /* the function that declares it, or the library; may be NULL */
    bool is_array;
    /* For a heap block whose origin is known. */
    size_t size;
    struct place allocated;
};

/* What is known about a process's memory. Zeroed at first. */
struct memory {
    Dwfl *image; /* not its own: processes can share one */
    struct marker_frame *frames;
    size_t frame_count;
    struct block *blocks;
    size_t block_count;
    struct sighting *sightings;
    size_t sighting_count;
};

/* Takes in an event of kind EVENT_FRAME or EVENT_BLOCK; ignores others. */
void memory_learn(struct memory *memory, const struct event *event);
/* Places and objects that it has named stay valid, for as long as its images do. */
void memory_free(struct memory *memory);

/* For these two the memory must have an image. */
struct place memory_place(struct memory *memory, const struct event *event);
struct object memory_object(struct memory *memory, const struct event *event, uintptr_t address);

#endif
