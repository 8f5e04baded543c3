/*
 * stub.h - generates the code that stands in for one instruction. Each processor implements it.
 */
#ifndef BOP_CODE_STUB_H
#define BOP_CODE_STUB_H

#include "copy.h"

/* Whether the instruction can be copied to code at `at`. */
bool stub_can_copy(const struct instruction *instruction, const uint8_t *at);
/* Whether its stub can make use of a memo. */
bool stub_can_remember(const struct instruction *instruction);
/* Begins the copy of one of a fragment's instructions, which are in the program's order. */
struct copy stub_plan(struct instruction *const *nodes, size_t index);
/*
 * Emits the main part at `*at`, and moves that on. `live` is what the program
 * may still use from here on, and `busy` the registers that nearby code changes.
 */
void stub_emit(uint8_t **at, struct copy *copy, uint32_t live, uint32_t busy);
/* Emits the part that is out of line. Returns the entry that skips the checks, if any. */
uint8_t *stub_emit_rest(uint8_t **at, struct copy *copy);

/* Chooses another form for an instruction, if its fault at `address` calls for that. */
void stub_adapt(struct instruction *instruction, const struct context *context, uintptr_t address);
/* Gives back the program's registers to a context that was stopped at a stub's access. */
void stub_undo(const struct instruction *instruction, uint8_t spilled, struct context *context);

/* Stops a stub from counting its runs, or has it count again. */
void stub_toggle_countdown(uint8_t *countdown, uint8_t set_aside[COUNTDOWN_LENGTH], bool on);

void emit_jump(uint8_t **at, uintptr_t target);
/* Points the jump that ends at `end` to `target`. */
void aim(uint8_t *end, uintptr_t target);

#endif
