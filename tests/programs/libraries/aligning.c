/* A shim that gives every block the alignment of a cache line, for vector code. */
#include <malloc.h>
void *malloc(size_t size)
{
    return memalign(64, size);
}
