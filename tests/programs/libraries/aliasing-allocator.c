/* An allocator whose operator delete is the same function as free, like tcmalloc and mimalloc. */
#include "known-allocator.h"

void *operator_new(size_t size) __asm__("_Znwm");
void operator_delete(void *block) __asm__("_ZdlPv") __attribute__((alias("free"), nothrow, leaf));

void *operator_new(size_t size)
{
    return take(size);
}
