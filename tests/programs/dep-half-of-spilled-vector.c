/*
 * A spilled vector is reloaded, and its low half is mostly replaced unread. It is still a
 * dependence where it is stored back as it was, or used before it is replaced.
 * adoption: 20%
 */
#include <bop.h>

#include "work.h"

enum { N = 480, EXCHANGES = 80 };

#ifdef __x86_64__
static _Alignas(4096) uint64_t slot[512], out[2][N];

/* Each takes the slot in rdi and the new half in rsi, which `carry` allows to be null. */
void carry(uint64_t *place, const uint64_t *half);
uint64_t exchange(uint64_t *place, const uint64_t *half);
__asm__(".pushsection .text\n"
        "carry: push %rbp; lea 16(%rdi), %rbp\n"
        "  movaps -16(%rbp), %xmm3\n"
        "  test %rsi, %rsi; jz 1f\n"
        "  movlps (%rsi), %xmm3\n"
        "1:movaps %xmm3, -16(%rbp)\n"
        "  pop %rbp; ret\n"
        "exchange: push %rbp; lea 16(%rdi), %rbp\n"
        "  movaps -16(%rbp), %xmm3\n"
        "  movq %xmm3, %rax\n"
        "  movlps (%rsi), %xmm3\n"
        "  movaps %xmm3, -16(%rbp)\n"
        "  pop %rbp; ret\n"
        ".popsection");
#endif

int main(void)
{
#ifdef __x86_64__
    for (int i = 0; i < N; i++) {
        BeginPPR();
        uint64_t half = i + 1;
        carry(slot, i % 21 == 20 ? NULL : &half);
        out[0][i] = work(slot[0], 600);
        EndPPR();
    }
    for (int i = 0; i < EXCHANGES; i++) {
        BeginPPR();
        uint64_t half = i + 1;
        out[1][i] = work(exchange(slot, &half), 200);
        EndPPR();
    }
    show("carried", out[0], N);
    show("exchanged", out[1], EXCHANGES);
    return 0;
#else
    SKIP_UNLESS(0, "the instructions are those of x86-64");
#endif
}
