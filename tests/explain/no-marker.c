/*
 * The loop has no markers. The cure adds them.
 * kind: no-marker
 * remedy: BeginPPR()
 */
#include <bop.h>

#include "planted.h"

int main(void)
{
    for (int i = 0; i < COUNT; i++) {
#ifdef CURED
        BeginPPR();
        results[i] = work(i, MICROS);
        EndPPR();
#else
        results[i] = work(i, MICROS);
#endif
    }
    return finish();
}
