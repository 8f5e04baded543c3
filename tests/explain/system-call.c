/*
 * Each instance starts with a system call that workers do not guess.
 * kind: system-call
 * through: umask
 * remedy: out of the loop
 */
#include <bop.h>
#include <sys/stat.h>

#include "planted.h"

int main(void)
{
#ifdef CURED
    umask(077);
#endif
    for (int i = 0; i < COUNT; i++) {
        BeginPPR();
#ifndef CURED
        umask(077); /* where */
#endif
        results[i] = work(i, MICROS);
        EndPPR();
    }
    return finish();
}
