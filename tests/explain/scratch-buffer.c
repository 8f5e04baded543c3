/*
 * A buffer is told from its old contents by a stamp, and so never cleared. The cure clears it.
 * kind: dependence
 * name: stamps[]
 * remedy: clear it first
 */
#include <bop.h>
#include <string.h>

#include "planted.h"

enum { SLOTS = 64, STEPS = 100 };
int stamps[SLOTS];

int main(void)
{
    for (int i = 0; i < COUNT; i++) {
        BeginPPR();
#ifdef CURED
        memset(stamps, 0, sizeof stamps);
#endif
        for (int step = 0; step < STEPS; step++) {
            uint64_t slot = work(i * STEPS + step, MICROS / STEPS) % SLOTS;
            results[i] += stamps[slot] == i + 1; /* read */
            stamps[slot] = i + 1;                /* written */
        }
        EndPPR();
    }
    return finish();
}
