/*
 * machine.h - runs a few instructions on given registers and memory.
 *
 * It stands in for a worker: it answers the gate and page faults, and keeps the
 * marks. An alias holds rubbish wherever a byte is not marked, so a missing
 * mark changes the result.
 */
#ifndef BOP_TESTS_MACHINE_H
#define BOP_TESTS_MACHINE_H

#include "arch/code.h"

enum { DATA_PAGES = 3, DATA_SIZE = DATA_PAGES * PAGE, CODE_SLOT = 64, CODE_SLOTS = 2048 };

struct state {
    struct context context;
    uint8_t data[DATA_SIZE];
};

struct outcome {
    struct state state;
    int signal;     /* that ended the run, or 0 */
    unsigned helps; /* how often it faulted on a shared page or entered the gate */
};

/* The data lies between pages that cannot be accessed. */
extern uint8_t *machine_data, *machine_read_only;
extern uint8_t *machine_seen, *machine_written;

/* Once in a process. */
bool machine_start(void);
/* Where the next code will go. */
uintptr_t machine_next_code(void);
/* Places code, followed by what ends a run. */
void machine_add_code(const uint8_t *bytes, size_t size);

/* Sets the data, with no page shared and no byte marked. */
void machine_load(const struct state *state);
/* `is_armed` lets stubs mark first writes themselves. */
void machine_share(size_t page, bool is_armed);
/* Marks a byte of a shared page as read, and perhaps as written since. */
void machine_mark(size_t offset, bool is_written);
/* The outcome's data takes from the aliases only the bytes that are marked as written. */
void machine_run(const struct context *context, struct outcome *outcome);
/* Whether the aliases are unchanged wherever they are not marked as written. */
bool machine_wrote_only_marked_bytes(void);

#endif
