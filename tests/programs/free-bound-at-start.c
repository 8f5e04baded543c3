/* A worker's block may be freed through a call that was bound, read-only, before the first marker,
 * or through a pointer that is as old.
 * libs: -Wl,-z,now
 */
#define _GNU_SOURCE
#include <dlfcn.h>

#include <bop.h>

#include "work.h"

enum { COUNT = 200 };

int main(void)
{
    static uint64_t *blocks[COUNT];
    void (*release)(void *) = (void (*)(void *))dlsym(RTLD_DEFAULT, "free");
    REQUIRE(release);
    for (int i = 0; i < COUNT; i++) {
        BeginPPR();
        uint64_t h = work(i, 500);
        REQUIRE((blocks[i] = malloc(sizeof h)));
        *blocks[i] = h;
        EndPPR();
    }
    for (int i = 0; i < COUNT; i++) {
        printf("%016" PRIx64 "\n", *blocks[i]);
        if (i % 3)
            free(blocks[i]);
        else
            release(blocks[i]);
    }
    return 0;
}
