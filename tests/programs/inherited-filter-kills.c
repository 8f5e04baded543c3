/* A seccomp filter from before the program began, as a service manager sets, may kill a process
 * for an unusual call. The runtime makes none that it can do without. */
#define _GNU_SOURCE
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <bop.h>

#include "work.h"

enum { N = 40, WORDS = 1 << 18 };

static uint64_t table[WORDS], out[N];

static void start_again_under_filter(char *program)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_pidfd_getfd, 2, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_userfaultfd, 1, 0),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
    };
    struct sock_fprog filter = {sizeof rules / sizeof *rules, rules};
    SKIP_UNLESS(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
                    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0,
                "seccomp is not available");
    REQUIRE(execl(program, program, "filtered", (char *)NULL) == 0);
}

int main(int argc, char **argv)
{
    if (argc == 1)
        start_again_under_filter(argv[0]);
    for (int round = 0; round < 3; round++) {
        for (size_t k = 0; k < WORDS; k++)
            table[k] += k;
        for (int i = 0; i < N; i++) {
            BeginPPR();
            out[i] = work(table[i * (WORDS / N)], 1000);
            EndPPR();
        }
        show("out", out, N);
    }
    return 0;
}
