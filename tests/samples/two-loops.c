/* A loop whose instances are independent, then one in which each needs the last. With an
 * argument, the program is then killed. */
#include <bop.h>
#include <signal.h>

#include "work.h"

enum { FREE = 150, CHAINED = 100, MICROS = 1000 };

uint64_t results[FREE], chain;

int main(int argc, char **argv)
{
    (void)argv;
    for (int i = 0; i < FREE; i++) {
        BeginPPR();
        results[i] = work(i, MICROS);
        EndPPR();
    }
    for (int i = 0; i < CHAINED; i++) {
        BeginPPR();
        chain = work(chain + results[i], MICROS);
        EndPPR();
    }
    if (argc > 1)
        raise(SIGKILL);
    show("chain", &chain, 1);
    return 0;
}
