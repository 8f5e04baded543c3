/* AArch64's stubs borrow the thread pointer, so a program that does the same must keep its value.
 */
#include <bop.h>

#include "work.h"

enum { N = 60 };

#ifdef __aarch64__
/* Stores `value`, then adds what the thread pointer held meanwhile, which is `value` too. */
void store_twice(uint64_t *to, uint64_t value);
__asm__(".pushsection .text\n"
        ".balign 65536\n"
        "store_twice: mrs x2, tpidr_el0\n"
        "msr tpidr_el0, x1\n"
        "str x1, [x0]\n"
        "mrs x3, tpidr_el0\n"
        "msr tpidr_el0, x2\n"
        "add x1, x1, x3\n"
        "str x1, [x0]\n"
        "ret\n"
        ".balign 65536\n"
        ".popsection");
#else
static void store_twice(uint64_t *to, uint64_t value)
{
    *to = 2 * value;
}
#endif

static uint64_t out[N];

int main(void)
{
    for (int i = 0; i < N; i++) {
        BeginPPR();
        store_twice(&out[i], work(i, 1000));
        EndPPR();
    }
    show("out", out, N);
    return 0;
}
