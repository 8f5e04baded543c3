/* Only the four functions that the glibc manual requires of a replacement for malloc. */
#include <stddef.h>
#include <string.h>

struct header {
    _Alignas(max_align_t) size_t size;
    size_t unused;
};

static struct header heap[1 << 22], *top = heap;

static void *take(size_t size)
{
    size_t units = size / sizeof *top + 2;
    if (units > (size_t)(heap + sizeof heap / sizeof *heap - top))
        return NULL;
    top->size = size;
    top += units;
    return top - units + 1;
}

void *malloc(size_t size)
{
    return take(size);
}

void *calloc(size_t count, size_t each)
{
    size_t size;
    return __builtin_mul_overflow(count, each, &size) ? NULL : take(size);
}

void *realloc(void *block, size_t size)
{
    void *moved = take(size);
    size_t old = block ? ((struct header *)block)[-1].size : 0;
    return moved && old ? memcpy(moved, block, old < size ? old : size) : moved;
}

void free(void *block)
{
    (void)block;
}
