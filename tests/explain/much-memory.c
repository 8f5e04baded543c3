/*
 * Each instance fills a large buffer and uses little of it. The cure fills only that part.
 * kind: memory
 * remedy: Write less
 */
#include <bop.h>
#include <string.h>

#include "planted.h"

enum { SIZE = 8 << 20, USED = 256 };
#ifdef CURED
enum { FILLED = USED };
#else
enum { FILLED = SIZE };
#endif

unsigned char buffer[SIZE];

int main(void)
{
    for (int i = 0; i < COUNT; i++) {
        BeginPPR();
        memset(opaque(buffer), i, FILLED);
        results[i] = work(checksum(opaque(buffer), USED), MICROS);
        EndPPR();
    }
    return finish();
}
