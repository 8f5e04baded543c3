/* When an instance rewrites a function of the executable, later instances run the new code.
 * The shared libgcc keeps cache maintenance, which no worker runs, off the pages of this code.
 * libs: -lgcc_s
 */
#define _GNU_SOURCE
#include <string.h>
#include <sys/mman.h>

#include <bop.h>

#include "work.h"

/* The largest that a page can be. */
enum { N = 60, PAGE = 65536 };

/* The function has a page to itself, and its constant is in its first instruction. */
__asm__(".pushsection .text\n"
        ".balign 65536\n"
#ifdef __aarch64__
        "constant: mov w0, 1\n"
#else
        "constant: movl $1, %eax\n"
#endif
        "ret\n"
        ".balign 65536\n"
        ".popsection");
uint32_t constant(void);

static uint64_t out[N];

static void set_constant(uint32_t value)
{
    char *code = opaque((void *)constant);
    REQUIRE(mprotect(code, PAGE, PROT_READ | PROT_WRITE) == 0);
#ifdef __aarch64__
    memcpy(code, &(uint32_t){0x52800000 | value << 5}, sizeof value);
#else
    memcpy(code + 1, &value, sizeof value);
#endif
    __builtin___clear_cache(code, code + 8);
    REQUIRE(mprotect(code, PAGE, PROT_READ | PROT_EXEC) == 0);
}

int main(void)
{
    for (int i = 0; i < N; i++) {
        BeginPPR();
        out[i] = work(constant(), 1000);
        if (i % 7 == 6)
            set_constant(i);
        EndPPR();
    }
    show("out", out, N);
    return 0;
}
