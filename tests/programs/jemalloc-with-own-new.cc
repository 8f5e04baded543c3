/* A program replaces new and the plain delete, and leaves the sized delete to jemalloc, which knows
 * nothing of workers' blocks.
 *
 * adoption: none (not every way to free a block can be redirected)
 * libs: -std=c++17
 * env: LD_PRELOAD=libjemalloc.so.2 */
#include <dlfcn.h>

#include "new-and-delete.h"

__attribute__((noinline)) void *operator new(size_t size)
{
    return malloc(size);
}

__attribute__((noinline)) void operator delete(void *block) noexcept
{
    free(block);
}

int main()
{
    SKIP_UNLESS(dlsym(RTLD_DEFAULT, "mallctl"), "jemalloc is not installed");
    new_and_delete();
    return 0;
}
