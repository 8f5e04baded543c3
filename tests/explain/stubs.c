/*
 * A busy table shares its page with a running total. The cure gives it a page of its own.
 * kind: stubs
 * name: state.table[]
 * remedy: pages of its own
 */
#include <bop.h>

#include "planted.h"

enum { SLOTS = 64, STEPS = 3000000 };
#ifdef CURED
#define APART _Alignas(4096)
#else
#define APART
#endif

_Alignas(4096) struct {
    uint64_t total;
    APART volatile unsigned table[SLOTS];
} state;

int main(void)
{
    for (int slot = 0; slot < SLOTS; slot++)
        state.table[slot] = slot;
    for (int i = 0; i < COUNT; i++) {
        BeginPPR();
        uint64_t sum = i;
        for (unsigned step = 0; step < STEPS; step++)
            sum += state.table[step * 7 % SLOTS]; /* where */
        state.total += sum;
        EndPPR();
    }
    results[0] = state.total;
    return finish();
}
