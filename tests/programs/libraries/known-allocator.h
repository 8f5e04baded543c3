/* The minimal allocator, with enough to pass for mimalloc, whose blocks workers may replace. */
#include "minimal-allocator.c" // NOLINT(bugprone-suspicious-include)

void *mi_malloc(size_t size);
size_t malloc_usable_size(void *block);

void *mi_malloc(size_t size)
{
    return take(size);
}

size_t malloc_usable_size(void *block)
{
    return ((struct header *)block)[-1].size;
}
