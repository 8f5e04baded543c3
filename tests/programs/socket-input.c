/* Each message on a socket reaches the instance that asks for it, and each reply is sent once. */
#define _GNU_SOURCE
#include <sys/socket.h>
#include <unistd.h>

#include <bop.h>

#include "work.h"

enum { N = 60, MESSAGES = N / 3 };

static uint64_t out[N];

int main(void)
{
    int ends[2];
    uint64_t reply;
    REQUIRE(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK, 0, ends) == 0);
    for (uint64_t k = 0; k < MESSAGES; k++)
        REQUIRE(write(ends[1], &k, sizeof k) == sizeof k);
    for (int i = 0; i < N; i++) {
        BeginPPR();
        uint64_t h = work(i, 1000), message = 0;
        if (i % 3 == 0)
            REQUIRE(read(ends[0], &message, sizeof message) == sizeof message);
        out[i] = h + message;
        REQUIRE(write(ends[0], &out[i], sizeof *out) == sizeof *out);
        EndPPR();
    }
    while (read(ends[1], &reply, sizeof reply) > 0)
        show("reply", &reply, 1);
    return 0;
}
