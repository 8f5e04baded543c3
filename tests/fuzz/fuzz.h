/* fuzz.h - what the libFuzzer targets share. scripts/fuzz builds and runs them. */
#ifndef BOP_TESTS_FUZZ_H
#define BOP_TESTS_FUZZ_H

#undef NDEBUG
#include <assert.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The path of a file that holds `data` until the next call. */
static inline char *file_holding(const uint8_t *data, size_t size)
{
    static char path[32];
    static int fd;
    if (!*path) {
        fd = memfd_create("input", 0);
        (void)snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    }
    if (ftruncate(fd, 0) < 0 || pwrite(fd, data, size, 0) != (ssize_t)size)
        __builtin_trap();
    return path;
}

#endif
