/*
 * Each instance takes the next word first. The cure takes it before the region.
 * kind: dependence
 * through: strtok
 * problem: keeps hidden state
 * remedy: before BeginPPR()
 */
#include <bop.h>
#include <string.h>

#include "planted.h"

static char text[2 * COUNT + 3];

int main(void)
{
    for (int at = 0; at <= COUNT; at++)
        sprintf(text + 2 * at, "%c ", 'a' + at % 26);
    REQUIRE(strtok(text, " "));
    for (int i = 0; i < COUNT; i++) {
#ifdef CURED
        const char *word = strtok(NULL, " ");
#endif
        BeginPPR();
#ifndef CURED
        const char *word = strtok(NULL, " "); /* read, written */
#endif
        results[i] = work(*word, MICROS);
        EndPPR();
    }
    return finish();
}
