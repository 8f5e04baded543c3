/*
 * A library's own dprintf need not take the C library's arguments.
 * library: debug.c
 * libs: -ldebug
 */
#include <bop.h>

#include "work.h"

void report(int i, unsigned long value);

int main(void)
{
    for (int i = 0; i < 40; i++) {
        BeginPPR();
        report(i, work(i, 2000));
        EndPPR();
    }
    return 0;
}
