/* A library that allocates and frees blocks of its own. */
#include <stdlib.h>

unsigned long churn(unsigned long value);

unsigned long churn(unsigned long value)
{
    for (int k = 0; k < 200; k++) {
        volatile unsigned long *block = malloc(2000);
        if (!block)
            abort();
        *block = value * 31 + k;
        value = *block;
        free((void *)block);
    }
    return value;
}
