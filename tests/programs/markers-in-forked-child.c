/* A child forked in the middle of an instance goes on with the loop, by itself, and so does its
 * parent. Both free blocks that were allocated before the fork. */
#define _GNU_SOURCE
#include <sys/wait.h>
#include <unistd.h>

#include <bop.h>

#include "work.h"

enum { N = 60 };

static uint64_t *out[N];

int main(void)
{
    pid_t child = -1;
    for (int i = 0; i < N; i++) {
        BeginPPR();
        uint64_t *result = malloc(sizeof *result);
        REQUIRE(result);
        *result = work(child ? i : -i, 1000);
        out[i] = result;
        if (i == 20 || (i == 41 && child)) {
            REQUIRE((child = fork()) >= 0);
            REQUIRE(!child || waitpid(child, NULL, 0) == child);
        }
        EndPPR();
    }
    for (int i = 0; i < N; i++) {
        show(child ? "parent" : "child", out[i], 1);
        free(out[i]);
    }
    return 0;
}
