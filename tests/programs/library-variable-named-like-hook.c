/*
 * A library's variable must stay its own, though the runtime has a function of that name.
 * library: names.c
 * libs: -lnames
 */
#include <bop.h>

#include "work.h"

void set_daemon(int value);
int get_daemon(void);
enum { N = 40 };
static uint64_t out[N];

int main(void)
{
    printf("daemon %d\n", get_daemon());
    fflush(stdout);
    set_daemon(1);
    for (int i = 0; i < N; i++) {
        BeginPPR();
        out[i] = work(i + get_daemon(), 2000);
        EndPPR();
    }
    show("out", out, N);
    return 0;
}
