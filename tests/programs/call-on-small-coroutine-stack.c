/* A system call on a small coroutine's stack, inside the main one, must not write below that stack.
 */
#include <string.h>
#include <unistd.h>

#include <bop.h>

#include "other-stack.h"
#include "work.h"

enum { N = 40 };
static uint64_t out[N];

static void body(void *text)
{
    REQUIRE(write(-1, text, 1) == -1);
}

static __attribute__((noinline)) uint64_t task(int i)
{
    struct {
        char data[4096];
        _Alignas(16) char stack[2048];
    } coroutine;
    memset(coroutine.data, 'a' + i % 26, sizeof coroutine.data);
    call_on_stack(coroutine.data, body, coroutine.stack + sizeof coroutine.stack);
    return checksum(coroutine.data, sizeof coroutine.data);
}

int main(void)
{
    REQUIRE(write(-1, "", 1) == -1); /* binds the call */
    for (int i = 0; i < N; i++) {
        BeginPPR();
        out[i] = work(i, 2000) ^ task(i);
        EndPPR();
    }
    show("out", out, N);
    return 0;
}
