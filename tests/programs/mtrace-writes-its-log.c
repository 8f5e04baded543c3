/*
 * glibc's debugging allocator exports only hidden versions of its functions, and must still be
 * used. env: LD_PRELOAD=libc_malloc_debug.so.0 env: MALLOC_TRACE=trace
 */
#include <mcheck.h>

#include <bop.h>

#include "work.h"

int main(void)
{
    char line[400];
    int allocations = 0;
    mtrace();
    free(opaque(malloc(100)));
    muntrace();
    for (FILE *log = fopen("trace", "r"); log && fgets(line, sizeof line, log);)
        allocations += line[0] == '@';
    printf("logged %d\n", allocations);
    for (int i = 0; i < 40; i++) {
        BeginPPR();
        printf("%" PRIx64 "\n", work(i, 2000));
        EndPPR();
    }
    return 0;
}
