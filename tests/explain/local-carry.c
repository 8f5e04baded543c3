/*
 * A local carries each result into the next instance. The cure reads it last.
 * kind: dependence
 * name: carry
 * storage: local
 * owner: main
 * remedy: only at the end
 */
#include <bop.h>

#include "planted.h"

int main(void)
{
    uint64_t carry = 1;
    for (int i = 0; i < COUNT; i++) {
        BeginPPR();
#ifdef CURED
        uint64_t result = work(i, MICROS);
        results[i] = carry * 3;
        result += results[i];
#else
        uint64_t result = carry * 3; /* read */
        results[i] = result;
        result += work(i, MICROS);
#endif
        carry = result >> 1; /* written */
        EndPPR();
    }
    return finish();
}
