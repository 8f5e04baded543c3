/* Starts a thread as it is loaded, and waits until that has read its settings. */
#include <pthread.h>
#include <stdio.h>

static void *prepare(void *unused)
{
    FILE *file = fopen("no-such-settings", "r");
    return file ? (void *)file : unused;
}

static __attribute__((constructor)) void start(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, prepare, NULL);
    pthread_join(thread, NULL);
}
