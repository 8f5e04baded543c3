/*
 * The program starts itself again with seccomp(2) hidden, as on a kernel that lacks it.
 * kind: kernel
 * remedy: seccomp
 */
#include <bop.h>
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "planted.h"

static __attribute__((unused)) void hide_seccomp(void)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_seccomp, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = {sizeof rules / sizeof *rules, rules};
    REQUIRE(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    REQUIRE(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0);
}

int main(int argc, char **argv)
{
#ifndef CURED
    if (argc == 1) {
        hide_seccomp();
        REQUIRE(execl(argv[0], argv[0], "again", NULL) == 0);
    }
#endif
    for (int i = 0; i < COUNT; i++) {
        BeginPPR();
        results[i] = work(i, MICROS);
        EndPPR();
    }
    return finish();
}
