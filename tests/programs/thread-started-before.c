/* A thread started before the first region must keep running, see the instances' results and have
 * its own writes seen.
 *
 * adoption: none (a threaded program runs sequentially)
 */
#define _GNU_SOURCE
#include <pthread.h>
#include <semaphore.h>

#include <bop.h>

#include "work.h"

enum { N = 44 };

static uint64_t out[N];
static sem_t request, reply;
static uint64_t answer;
static int upto;

static void *serve(void *unused)
{
    for (;;) {
        while (sem_wait(&request) != 0)
            continue;
        if (upto < 0)
            return unused;
        answer = checksum(out, (size_t)upto * sizeof *out);
        sem_post(&reply);
    }
}

static void ask(int count)
{
    upto = count;
    sem_post(&request);
    while (sem_wait(&reply) != 0)
        continue;
}

int main(void)
{
    pthread_t server;
    REQUIRE(sem_init(&request, 0, 0) == 0 && sem_init(&reply, 0, 0) == 0 &&
            pthread_create(&server, NULL, serve, NULL) == 0);
    for (int i = 0; i < N; i++) {
        BeginPPR();
        if (i == 11)
            ask(i);
        uint64_t h = work(i + answer, 1000);
        if (i == 22)
            ask(i);
        out[i] = work(h, 1000);
        EndPPR();
        if (i == 33)
            ask(i + 1);
    }
    upto = -1;
    sem_post(&request);
    REQUIRE(pthread_join(server, NULL) == 0);
    show("out", out, N);
    return 0;
}
