/* A region that takes a checksum of its own code must not see what a worker has patched there.
 * That needs pages that can be run but not read.
 * libs: -Wl,-z,separate-code
 */
#define _GNU_SOURCE
#include <string.h>
#include <sys/mman.h>

#include <bop.h>

#include "work.h"

enum { N = 120, CODE_BYTES = 24 };

static uint64_t out[N];

/* Its store is to a shared page, and so gets a patch. */
static __attribute__((noinline)) void store(int i, uint64_t value)
{
    out[i] = value;
}

static void copy_by_string(void *to, const void *from)
{
    size_t size = CODE_BYTES;
#ifdef __x86_64__
    __asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(size) : : "memory");
#else
    memcpy(to, from, size);
#endif
}

int main(void)
{
#ifndef __x86_64__
    SKIP_UNLESS(0, "code is always readable on this processor");
#endif
    SKIP_UNLESS(pkey_free(pkey_alloc(0, 0)) == 0, "the processor has no protection keys");
    const void *code = opaque((void *)store);
    uint64_t original = checksum(code, CODE_BYTES);
    for (int i = 0; i < N; i++) {
        BeginPPR();
        store(i, work(i, 1000));
        if (i > N / 3)
            out[i] += checksum(code, CODE_BYTES) != original;
        if (i > 2 * N / 3) { /* no stub can make this read */
            unsigned char copy[CODE_BYTES];
            copy_by_string(copy, code);
            out[i] += checksum(copy, CODE_BYTES) != original;
        }
        EndPPR();
    }
    show("out", out, N);
    return 0;
}
