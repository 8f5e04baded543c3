/* Every way to allocate works inside instances, before their work, and the blocks outlive them.
 *
 * adoption: 30% */
#define _GNU_SOURCE
#include <malloc.h>
#include <string.h>

#include <bop.h>

#include "work.h"

enum { N = 110, WAYS = 9 };

static unsigned char *blocks[N];

static void *allocate(int way, size_t size, size_t *alignment)
{
    void *block = NULL;
    *alignment = way < 5 ? 16 : way < 8 ? 256 : 4096;
    switch (way) {
    case 0:
        return malloc(size);
    case 1:
        return calloc(size, 1);
    case 2:
        return realloc(opaque(malloc(1)), size);
    case 3:
        return reallocarray(opaque(malloc(4 * size)), size, 1);
    case 4:
        return realloc(opaque(NULL), size);
    case 5:
        return aligned_alloc(256, size);
    case 6:
        return memalign(256, size);
    case 7:
        return posix_memalign(&block, 256, size) ? NULL : block;
    default:
        return valloc(size);
    }
}

static size_t size_of(int i)
{
    return (size_t)256 << i % 10;
}

int main(void)
{
    for (int i = 0; i < N; i++) {
        BeginPPR();
        size_t alignment;
        unsigned char *block = allocate(i % WAYS, size_of(i), &alignment);
        REQUIRE(block && (uintptr_t)block % alignment == 0);
        REQUIRE(malloc_usable_size(block) >= size_of(i));
        blocks[i] = memset(block, (int)work(i, 1000), malloc_usable_size(block));
        EndPPR();
    }
    for (int i = 0; i < N; i++) {
        REQUIRE(malloc_usable_size(blocks[i]) >= size_of(i));
        unsigned char *grown = realloc(blocks[i], 2 * size_of(i));
        REQUIRE(grown);
        printf("%016" PRIx64 "\n", checksum(grown, size_of(i)));
        free(grown);
    }
    return 0;
}
