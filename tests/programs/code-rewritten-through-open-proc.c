/* A program can rewrite its constants through /proc/self/mem, which it has opened
 * before the first marker.
 * adoption: none (the runtime would not hear of the writes) */
#define _GNU_SOURCE
#include <fcntl.h>
#include <unistd.h>

#include <bop.h>

#include "work.h"

enum { N = 80 };

static const uint64_t constant = 1;
static uint64_t out[N];

int main(void)
{
    int fd = open("/proc/self/mem", O_RDWR);
    for (int i = 0; i < N; i++) {
        BeginPPR();
        out[i] = work(*(const uint64_t *)opaque((void *)&constant) + i, 1000);
        if (i >= N / 2 && i % 7 == 0) {
            SKIP_UNLESS(pwrite(fd, &out[i], sizeof *out, (off_t)&constant) == sizeof *out,
                        "this kernel does not allow it");
        }
        EndPPR();
    }
    show("out", out, N);
    return 0;
}
