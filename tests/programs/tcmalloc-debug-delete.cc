/* An allocator that checks that delete matches new must not be given free instead.
 * env: LD_PRELOAD=libtcmalloc_minimal_debug.so.4
 */
#include <dlfcn.h>
#include <vector>

#include <bop.h>

#include "work.h"

int main()
{
    SKIP_UNLESS(dlsym(RTLD_DEFAULT, "tc_malloc"), "tcmalloc is not installed");
    std::vector<uint64_t> out(40);
    for (int i = 0; i < 40; i++) {
        BeginPPR();
        out[i] = work(i, 2000);
        EndPPR();
    }
    show("out", out.data(), 40);
    return 0;
}
