/* An output call on a coroutine's stack may fill a buffer in a frame that lies below that stack. */
#define _GNU_SOURCE
#include <string.h>

#include <bop.h>

#include "other-stack.h"
#include "work.h"

enum { N = 60 };
static uint64_t out[N];
static _Alignas(4096) char name[4096] = "000";

static void body(void *to)
{
    fprintf(to, "<%s>", name);
}

static __attribute__((noinline)) uint64_t render(char *top)
{
    char text[64] = "";
    FILE *to = fmemopen(text, sizeof text, "w");
    setvbuf(to, NULL, _IONBF, 0);
    call_on_stack(to, body, top);
    uint64_t sum = checksum(text, strlen(text));
    fclose(to);
    return sum;
}

static __attribute__((noinline)) uint64_t with_stack(void)
{
    _Alignas(16) char stack[32768];
    return render((char *)opaque(stack) + sizeof stack);
}

int main(void)
{
    for (int i = 0; i < N; i++) {
        BeginPPR();
        out[i] = work(i, 2000) ^ with_stack();
        name[0] = 'a' + i % 26;
        EndPPR();
    }
    show("out", out, N);
    return 0;
}
