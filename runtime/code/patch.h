/*
 * patch.h - jumps from the program's code to its copies. Each processor implements it.
 */
#ifndef BOP_CODE_PATCH_H
#define BOP_CODE_PATCH_H

#include "text.h"

/* Prepares a worker for running stubs. */
bool patch_start(void);
/* Prepares a window that has become writable, and returns where its fragments begin. */
uint8_t *patch_open(const struct window *window);
/* What a page of code allows once it has been overwritten. */
int patch_protection(uintptr_t page);
/* Decodes what the program has at `address`. Returns false if that is no instruction. */
bool patch_decode(const struct module *module, uintptr_t address, struct instruction *to);
/* Brackets a series of fetches, to share the cost of calling the decoder. */
void text_begin_decoding(void);
void text_end_decoding(void);

/* The instruction whose patch covers `address`, or NULL. */
struct instruction *text_patch_over(uintptr_t address);
/* Overwrites the instruction with a jump, if there is room. Its entry must then be set. */
void text_patch(struct instruction *instruction);
void text_unpatch(struct instruction *instruction);
void text_set_entry(struct instruction *instruction, uintptr_t entry);

#endif
