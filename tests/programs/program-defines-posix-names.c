/* ISO C leaves names such as read to the program, and the runtime must not call those functions. */
#include <bop.h>

#include "work.h"

enum { N = 60 };

static uint64_t out[N];
static int next_number;

int read(void);
int close(void);
int access[N];

__attribute__((noinline)) int read(void)
{
    return next_number++;
}

__attribute__((noinline)) int close(void)
{
    return puts("closed");
}

int main(void)
{
    for (int i = 0; i < N; i++) {
        access[i] = read();
        BeginPPR();
        out[i] = work(access[i], 1000);
        EndPPR();
    }
    show("out", out, N);
    close();
    return 0;
}
