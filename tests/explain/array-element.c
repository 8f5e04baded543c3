/*
 * One element of a table is updated too early.
 * kind: dependence
 * name: cells[2][3].hits
 * remedy: end of the region
 */
#include <bop.h>

#include "planted.h"

struct cell {
    double weight;
    int hits;
} cells[4][5];

int main(void)
{
    for (int i = 0; i < COUNT; i++) {
        BeginPPR();
#ifndef CURED
        cells[2][3].hits++; /* read, written */
#endif
        results[i] = work(i, MICROS);
#ifdef CURED
        cells[2][3].hits++;
#endif
        EndPPR();
    }
    printf("%d\n", cells[2][3].hits);
    return finish();
}
