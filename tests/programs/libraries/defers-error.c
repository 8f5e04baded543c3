/* Loads a back end as it starts, and tells a caller who asks why that failed. */
#include <dlfcn.h>

static void *back_end;

static __attribute__((constructor)) void load(void)
{
    back_end = dlopen("libno-such-back-end.so", RTLD_NOW);
}

const char *back_end_error(void)
{
    return back_end ? 0 : dlerror();
}
