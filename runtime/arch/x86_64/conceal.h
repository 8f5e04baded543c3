/*
 * conceal.h - what patching must know of code that the program cannot read.
 */
#ifndef BOP_X86_64_CONCEAL_H
#define BOP_X86_64_CONCEAL_H

#include "os.h"

/* Whether the program has read that page of code, which must then get no patch. */
bool conceal_is_revealed(uintptr_t address);
/* Reads code as it stands, with its patches. */
void conceal_peek(void *to, uintptr_t address, size_t size);

#endif
