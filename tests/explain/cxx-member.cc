/*
 * A member of an object in a namespace is updated too early.
 * kind: dependence
 * name: sim::ledger.entries
 * function: sim::Ledger::note()
 * remedy: end of the region
 */
#include <bop.h>

#include "planted.h"

namespace sim
{
struct Ledger {
    long limit, entries;
    void note();
} ledger;

__attribute__((noinline)) void Ledger::note()
{
    entries++; /* read, written */
}
} // namespace sim

int main()
{
    for (int i = 0; i < COUNT; i++) {
        BeginPPR();
#ifndef CURED
        sim::ledger.note(); /* caller */
#endif
        results[i] = work(i, MICROS);
#ifdef CURED
        sim::ledger.note();
#endif
        EndPPR();
    }
    printf("%ld\n", sim::ledger.entries);
    return finish();
}
