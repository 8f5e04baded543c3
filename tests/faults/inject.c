/*
 * inject.c - stands between the runtime and os_call, counts calls and fails some.
 *
 * Home, its workers and test_faults.py share the plan through the file that
 * FAULT_PLAN names. It is mapped over the library's own data, which workers do
 * not protect. Runs in workers too, so it calls nothing in the C library there.
 */
#include <fcntl.h>
#include <link.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "arch/arch.h"

enum { MAX_SITES = 500 };

/* A site is the offset of a call's return address in the library. */
static _Alignas(PAGE) union {
    struct {
        uint64_t first, last, error; /* which calls fail, counted from 1 over all marked sites */
        _Atomic uint64_t calls, injected;
        struct site {
            _Atomic uint64_t offset, calls;
            uint64_t number, is_marked;
        } sites[MAX_SITES];
    };
    char pages[4 * PAGE];
} plan;

extern const ElfW(Ehdr) __ehdr_start;
__typeof__(os_call) __real_os_call, __wrap_os_call;

static __attribute__((constructor(101))) void map_plan(void)
{
    long fd = __real_os_call(SYS_openat, AT_FDCWD, (long)getenv("FAULT_PLAN"), O_RDWR, 0, 0, 0);
    if (__real_os_call(SYS_mmap, (long)&plan, sizeof plan, PROT_READ | PROT_WRITE,
                       MAP_SHARED | MAP_FIXED, fd, 0) < 0)
        abort();
    __real_os_call(SYS_close, fd, 0, 0, 0, 0, 0);
}

static struct site *site_at(uint64_t offset)
{
    for (struct site *site = plan.sites; site < plan.sites + MAX_SITES; site++) {
        uint64_t found = site->offset;
        if ((!found && atomic_compare_exchange_strong(&site->offset, &found, offset)) ||
            found == offset)
            return site;
    }
    __builtin_trap();
}

long __wrap_os_call(long number, long a, long b, long c, long d, long e, long f)
{
    struct site *site = site_at((uintptr_t)__builtin_return_address(0) - (uintptr_t)&__ehdr_start);
    site->number = (uint64_t)number;
    site->calls++;
    uint64_t call = site->is_marked ? ++plan.calls : 0;
    if (!call || call < plan.first || call > plan.last)
        return __real_os_call(number, a, b, c, d, e, f);
    /* Linux releases a descriptor even when close(2) fails. */
    if (number == SYS_close)
        __real_os_call(number, a, b, c, d, e, f);
    plan.injected++;
    return -(long)plan.error;
}
