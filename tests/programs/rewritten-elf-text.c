/* When an instance rewrites a function of the executable, later instances run the new code. */
#define _GNU_SOURCE
#include <string.h>
#include <sys/mman.h>

#include <bop.h>

#include "work.h"

enum { N = 60, PAGE = 4096 };

/* The function has a page to itself, and its constant follows a one-byte opcode. */
__asm__(".pushsection .text\n"
        ".balign 4096\n"
        "constant: movl $1, %eax\n"
        "ret\n"
        ".balign 4096\n"
        ".popsection");
uint32_t constant(void);

static uint64_t out[N];

static void set_constant(uint32_t value)
{
    char *code = opaque((void *)constant);
    REQUIRE(mprotect(code, PAGE, PROT_READ | PROT_WRITE) == 0);
    memcpy(code + 1, &value, sizeof value);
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
