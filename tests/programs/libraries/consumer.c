/* A library that takes over blocks from its caller. */
#include <malloc.h>
#include <stdlib.h>

unsigned long consume(unsigned long *block);

unsigned long consume(unsigned long *block)
{
    if (malloc_usable_size(block) < sizeof *block)
        abort();
    unsigned long *larger = realloc(block, 5000);
    if (!larger)
        abort();
    unsigned long value = *(volatile unsigned long *)larger;
    free(larger);
    return value;
}
