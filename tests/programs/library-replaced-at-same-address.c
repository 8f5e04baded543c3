/* When one library takes another's place, the same pointer leads to other code.
 * library: version-one.c version-two.c
 */
#include <dlfcn.h>

#include <bop.h>

#include "work.h"

enum { N = 120 };

static uint64_t out[N];
static void *library;
static int (*version)(void);

static void load(const char *name)
{
    REQUIRE(!library || dlclose(library) == 0);
    REQUIRE((library = dlopen(name, RTLD_NOW)));
    REQUIRE((version = (int (*)(void))dlsym(library, "version")));
}

int main(void)
{
    load("libversion-one.so");
    for (int i = 0; i < N; i++) {
        BeginPPR();
        out[i] = work(i + version(), 1000);
        if (i % 11 == 10)
            load(i % 2 ? "libversion-one.so" : "libversion-two.so");
        EndPPR();
    }
    show("out", out, N);
    return 0;
}
