/*
 * An inlined function counts its calls. The cure calls it before the region.
 * kind: dependence
 * name: issued
 * function: next_ticket
 * remedy: before BeginPPR()
 */
#include <bop.h>

#include "planted.h"

static inline __attribute__((always_inline)) unsigned next_ticket(void)
{
    static unsigned issued;
    return ++issued; /* read, written */
}

int main(void)
{
    for (int i = 0; i < COUNT; i++) {
#ifdef CURED
        unsigned ticket = next_ticket();
#endif
        BeginPPR();
#ifndef CURED
        unsigned ticket = next_ticket(); /* caller */
#endif
        results[i] = work(ticket, MICROS);
        EndPPR();
    }
    return finish();
}
