/* A child can free blocks that workers allocated, though a thread was freeing others at the fork.
 */
#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

#include <bop.h>

#include "work.h"

enum { N = 60, EACH = 20000, PATIENCE_SECONDS = 5 };

static void **lists[N];
static uint64_t out[N];
static atomic_bool is_done;

static void *free_all_but_heads(void *unused)
{
    for (int i = 0; i < N; i++)
        for (void **block = *lists[i], **next; block; block = next) {
            next = *block;
            free(block);
        }
    is_done = 1;
    return unused;
}

static _Noreturn void free_heads(void)
{
    alarm(PATIENCE_SECONDS);
    for (int i = 0; i < N; i++)
        free(lists[i]);
    _exit(0);
}

int main(void)
{
    for (int i = 0; i < N; i++) {
        BeginPPR();
        void **list = NULL;
        for (int k = 0; k < EACH; k++) {
            void **block = malloc(sizeof *block);
            REQUIRE(block);
            *block = list;
            list = block;
        }
        out[i] = work(i, 2000);
        lists[i] = list;
        EndPPR();
    }
    pthread_t thread;
    int status = 0;
    REQUIRE(pthread_create(&thread, NULL, free_all_but_heads, NULL) == 0);
    while (!is_done && !status) {
        pid_t child = fork();
        if (child == 0)
            free_heads();
        REQUIRE(child > 0 && waitpid(child, &status, 0) == child);
    }
    REQUIRE(pthread_join(thread, NULL) == 0);
    printf("status: %d\n", status);
    show("out", out, N);
    return 0;
}
