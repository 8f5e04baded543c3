#include "os.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>
#include <poll.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <time.h>

bool os_map_at(uintptr_t address, size_t size, int protection)
{
    long got = OS(mmap, address, size, protection,
                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE, -1, 0);
    if (got > 0 && (uintptr_t)got != address)
        OS(munmap, got, size);
    /* A kernel that gives huge pages unasked would fill in megabytes around each byte used. */
    if ((uintptr_t)got == address && protection != PROT_NONE)
        OS(madvise, address, size, MADV_NOHUGEPAGE);
    return (uintptr_t)got == address;
}

uint64_t os_clock(int clock)
{
    struct timespec now = {0};
    OS(clock_gettime, clock, &now);
    return (uint64_t)now.tv_sec * SECOND + (uint64_t)now.tv_nsec;
}

void os_wait(const _Atomic uint32_t *word, uint32_t value, uint64_t timeout_ns)
{
    struct timespec timeout = {(time_t)(timeout_ns / SECOND), (long)(timeout_ns % SECOND)};
    OS(futex, word, FUTEX_WAIT, value, &timeout);
}

void os_wake(const _Atomic uint32_t *word)
{
    OS(futex, word, FUTEX_WAKE, INT_MAX);
}

long os_read_file(const char *path, char *buffer, size_t size)
{
    long fd = OS(openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC), length = 0, got = 0;
    if (fd < 0)
        return fd;
    while ((size_t)length < size && (got = OS(read, fd, buffer + length, size - length)) > 0)
        length += got;
    OS(close, fd);
    return got < 0 ? got : length;
}

void os_find_open_files(uint64_t open[MAX_FILES / 64])
{
    struct pollfd all[MAX_FILES];
    struct rlimit limit = {0};
    /* ppoll refuses more entries than the process may have descriptors. */
    OS(prlimit64, 0, RLIMIT_NOFILE, NULL, &limit);
    for (int fd = 0; fd < MAX_FILES; fd++)
        all[fd] = (struct pollfd){.fd = fd, .revents = POLLNVAL};
    OS(ppoll, all, min(MAX_FILES, limit.rlim_cur), &(struct timespec){0}, NULL);
    memset(open, 0, MAX_FILES / 8);
    for (int fd = 0; fd < MAX_FILES; fd++)
        open[fd / 64] |= (uint64_t) !(all[fd].revents & POLLNVAL) << fd % 64;
}

char *os_append(char *to, const char *text, uint64_t number)
{
    while (*text)
        *to++ = *text++;
    uint64_t place = 1;
    while (number / place >= 10)
        place *= 10;
    for (; place; place /= 10)
        *to++ = (char)('0' + number / place % 10);
    *to = '\0';
    return to;
}
