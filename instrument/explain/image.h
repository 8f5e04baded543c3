/*
 * image.h - the modules that a process had loaded, and the frames on its stack.
 */
#ifndef BOP_EXPLAIN_IMAGE_H
#define BOP_EXPLAIN_IMAGE_H

#include "events.h"

#include <elfutils/libdwfl.h>

enum { MAX_FRAMES = 64 };

struct frame {
    uintptr_t pc;         /* inside the instruction: for a caller, its return address less one */
    uintptr_t base;       /* the caller's stack pointer, which DWARF calls the CFA; or 0 */
    bool is_above_marker; /* a caller of the marker's function */
    uint32_t known;       /* a bit for each register */
    uint64_t registers[SNAPSHOT_REGISTERS];
};

/* From the text of /proc/PID/maps. Files that cannot be read are left out. */
Dwfl *image_open(const char *maps);
/* Names that were read from the image end with it. */
void image_close(Dwfl *image);

/* Innermost first. Returns how many frames it found, which is at least one. */
size_t image_unwind(Dwfl *image, const struct event *event, struct frame frames[MAX_FRAMES]);

/* A register's value plus an offset, or 0 if it is unknown. `frame` may be NULL. */
uintptr_t image_register(const struct frame *frame, uint64_t number, uint64_t offset);

/* NULL if no module holds the address. */
Dwfl_Module *image_module(Dwfl *image, uintptr_t address);
const char *image_module_name(Dwfl_Module *module);

/* Whether a module or source file is the system's, or bop's, and not the user's to change. */
bool image_is_system_path(const char *path);
bool image_is_system_module(Dwfl_Module *module);

/* The symbol that holds an address, as it is written in the source; or NULL. */
const char *image_symbol(Dwfl_Module *module, uintptr_t address, struct range *extent);
const char *image_demangle(const char *name);

#endif
