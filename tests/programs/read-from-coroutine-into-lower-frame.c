/* Code on a stack of its own, inside an instance, reads into a live frame below that stack. What
 * counts is what the file holds by then, not what a worker guessed. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <unistd.h>

#include <bop.h>

#include "other-stack.h"
#include "work.h"

enum { N = 40, STACK_SIZE = 32 << 10 };

static uint64_t out[N];
static int file;

static void fetch(void *to)
{
    REQUIRE(pread(file, to, sizeof *out, 0) == sizeof *out);
}

static __attribute__((noinline)) uint64_t fetch_on(char *top)
{
    uint64_t value = 0;
    call_on_stack(&value, fetch, top);
    return value;
}

static __attribute__((noinline)) uint64_t store_and_fetch(uint64_t value)
{
    _Alignas(16) char stack[STACK_SIZE];
    REQUIRE(pwrite(file, &value, sizeof value, 0) == sizeof value);
    return fetch_on(opaque(stack + sizeof stack));
}

int main(void)
{
    file = open("file", O_RDWR | O_CREAT, 0644);
    for (int i = 0; i < N; i++) {
        BeginPPR();
        out[i] = store_and_fetch(work(i, 1000));
        EndPPR();
    }
    show("out", out, N);
    return 0;
}
