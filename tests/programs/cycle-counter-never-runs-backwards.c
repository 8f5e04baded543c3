/* The processor's own clock is read without any call, and must still advance from one instance to
 * the next. */
#include <bop.h>

#include "work.h"

enum { N = 60 };

static uint64_t early[N], late[N];

static uint64_t cycles(void)
{
#ifdef __x86_64__
    return __builtin_ia32_rdtsc();
#else
    SKIP_UNLESS(0, "this test knows only x86-64's counter");
    return 0;
#endif
}

int main(void)
{
    for (int i = 0; i < N; i++) {
        BeginPPR();
        work(i, 300);
        early[i] = cycles();
        work(i, 1000);
        late[i] = cycles();
        EndPPR();
    }
    for (int i = 1; i < N; i++)
        printf("%d: %s\n", i, early[i] < late[i - 1] ? "backwards" : "forwards");
    return 0;
}
