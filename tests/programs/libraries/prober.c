/* Looks for optional functions at start-up, as sanitizers and many libraries do. */
#define _GNU_SOURCE
#include <dlfcn.h>

int optional_functions = -1;

static __attribute__((constructor)) void probe(void)
{
    optional_functions = dlsym(RTLD_DEFAULT, "no_such_function") != 0;
    optional_functions += dlsym(RTLD_DEFAULT, "nor_this_one") != 0;
}
