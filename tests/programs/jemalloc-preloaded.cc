/* Every form of new works on top of jemalloc, whose operators do not call malloc.
 *
 * libs: -std=c++17
 * env: LD_PRELOAD=libjemalloc.so.2
 * adoption: 30% */
#include <dlfcn.h>

#include "new-and-delete.h"

int main()
{
    SKIP_UNLESS(dlsym(RTLD_DEFAULT, "mallctl"), "jemalloc is not installed");
    new_and_delete();
    return 0;
}
