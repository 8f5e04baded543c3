/*
 * A value that crosses a marker in a register must be the real one, not a scout's stale one.
 *
 * The header drives values out of the registers that calls preserve, but the result must not rest
 * on that. So here the statements around its call load and store those registers instead. One
 * value changes at a time, and no instance reads it from memory.
 */
#include <string.h>

#include <bop.h>

#include "work.h"

/* Each register with its offset in an array. The frame pointer is part of a marker's place. */
#ifdef __aarch64__
#define REGISTERS(each)                                                                            \
    each(x19, 0) each(x20, 8) each(x21, 16) each(x22, 24) each(x23, 32) each(x24, 40)              \
        each(x25, 48) each(x26, 56) each(x27, 64) each(x28, 72) each(d8, 80) each(d9, 88)          \
            each(d10, 96) each(d11, 104) each(d12, 112) each(d13, 120) each(d14, 128)              \
                each(d15, 136)
#define LOAD(name, offset) "ldr " #name ", [%0, " #offset "]\n"
#define STORE(name, offset) "str " #name ", [%0, " #offset "]\n"
enum { COUNT = 18 };
#else
#define REGISTERS(each) each(rbx, 0) each(r12, 8) each(r13, 16) each(r14, 24) each(r15, 32)
#define LOAD(name, offset) "mov " #offset "(%0), %%" #name "\n"
#define STORE(name, offset) "mov %%" #name ", " #offset "(%0)\n"
enum { COUNT = 5 };
#endif

enum { PERIOD = 9, N = (COUNT + 1) * PERIOD };

/* On a page of its own, which a worker has no reason to validate. */
static _Alignas(1 << 16) uint64_t sent[(1 << 16) / sizeof(uint64_t)];
static uint64_t out[N];

#ifdef BOP_WIPE_REGISTERS_
#undef BOP_WIPE_REGISTERS_
#undef BOP_SPILL_REGISTERS_
#define BOP_WIPE_REGISTERS_ __asm__ volatile(REGISTERS(LOAD) : : "r"(sent) : BOP_CLOBBERS_)
#define BOP_SPILL_REGISTERS_ __asm__ volatile(REGISTERS(STORE) : : "r"(received) : BOP_CLOBBERS_)
#endif

int main(void)
{
    static uint64_t received[COUNT];
    for (int i = 0; i < N; i++) {
        BeginPPR();
#ifndef BOP_WIPE_REGISTERS_
        memcpy(received, sent, sizeof received);
#endif
        out[i] = work(checksum(received, sizeof received) + i, 1000);
        if (i % PERIOD == PERIOD - 1)
            sent[i / PERIOD] = out[i];
        EndPPR();
    }
    show("out", out, N);
    return 0;
}
