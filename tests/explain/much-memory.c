/*
 * Each instance marks many pages and does little else. The cure keeps the marks together.
 * kind: memory
 * remedy: Write less
 */
#include <bop.h>

#include "planted.h"

enum { MARKS = 1000 };
#ifdef CURED
enum { STRIDE = 1 };
#else
enum { STRIDE = 4096 };
#endif
unsigned char marks[MARKS * STRIDE];

int main(void)
{
    for (int i = 0; i < COUNT; i++) {
        BeginPPR();
        results[i] = work(i, MICROS);
        for (int mark = 0; mark < MARKS; mark++)
            marks[mark * STRIDE] = (unsigned char)results[i];
        EndPPR();
    }
    printf("%d\n", marks[STRIDE]);
    return finish();
}
