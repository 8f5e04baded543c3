/*
 * The loop takes its input from a socket. The cure reads it all first.
 * kind: input
 * through: read
 * remedy: before the loop
 */
#include <bop.h>
#include <sys/socket.h>
#include <unistd.h>

#include "planted.h"

static unsigned char input[COUNT];

int main(void)
{
    int ends[2];
    REQUIRE(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    REQUIRE(write(ends[1], input, COUNT) == COUNT);
#ifdef CURED
    REQUIRE(read(ends[0], input, COUNT) == COUNT);
#endif
    for (int i = 0; i < COUNT; i++) {
#ifndef CURED
        REQUIRE(read(ends[0], input + i, 1) == 1); /* where */
#endif
        BeginPPR();
        results[i] = work(input[i] + i, MICROS);
        EndPPR();
    }
    return finish();
}
