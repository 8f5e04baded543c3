/* Loads another library as it starts. */
#include <dlfcn.h>

int has_helper;

static __attribute__((constructor)) void load(void)
{
    has_helper = dlopen("$ORIGIN/libstarts-helper.so", RTLD_NOW) != 0;
}
