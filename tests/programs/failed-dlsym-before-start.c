/* A library's constructor may run before the runtime's and leave an error for dlerror(). The next
 * dlsym() frees that error, so looking up free() at that moment would recurse.
 * library: prober.c
 * libs: -lprober
 */
#include <bop.h>

#include "work.h"

enum { N = 40 };

extern int optional_functions;
static uint64_t out[N];

int main(void)
{
    for (int i = 0; i < N; i++) {
        BeginPPR();
        out[i] = work(i + optional_functions, 1000);
        EndPPR();
    }
    show("out", out, N);
    return 0;
}
