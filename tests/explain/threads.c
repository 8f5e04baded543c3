/*
 * A thread runs before the loop. The cure starts it afterwards.
 * kind: threads
 * remedy: before the program starts
 */
#include <bop.h>
#include <pthread.h>

#include "planted.h"

static void *idle(void *argument)
{
    return argument;
}

static void use_thread(void)
{
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, idle, NULL) == 0);
    REQUIRE(pthread_join(thread, NULL) == 0);
}

int main(void)
{
#ifndef CURED
    use_thread();
#endif
    for (int i = 0; i < COUNT; i++) {
        BeginPPR();
        results[i] = work(i, MICROS);
        EndPPR();
    }
#ifdef CURED
    use_thread();
#endif
    return finish();
}
