/* An allocator whose reallocarray does not call realloc, like mimalloc. */
#include "known-allocator.h"

void *reallocarray(void *block, size_t count, size_t each);

void *reallocarray(void *block, size_t count, size_t each)
{
    struct header *header = block;
    if (header <= heap || header > top)
        __builtin_trap();
    return memcpy(take(count * each), block, header[-1].size);
}
