/* From Linux 6.12, Landlock can keep a process from signalling any that it started before, even by
 * its death. No worker may outlive the program. */
#define _GNU_SOURCE
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <bop.h>

#include "work.h"

enum { N = 60, CREATE_RULESET = 444, RESTRICT_SELF = 446, SCOPE_SIGNAL = 2 };

static uint64_t out[N];

int main(void)
{
    const uint64_t rules[3] = {[2] = SCOPE_SIGNAL};
    long ruleset = syscall(CREATE_RULESET, rules, sizeof rules, 0);
    SKIP_UNLESS(ruleset >= 0, "Landlock cannot scope signals");
    REQUIRE(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    for (int i = 0; i < N; i++) {
        BeginPPR();
        out[i] = work(i, 2000);
        EndPPR();
        if (i == N / 2)
            REQUIRE(syscall(RESTRICT_SELF, ruleset, 0) == 0);
    }
    show("out", out, N);
    return 0;
}
