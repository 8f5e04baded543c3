#include "private.h"

#include <sys/mman.h>
#include <time.h>

#include "layout.h"

#define TOTAL_SIZE (2048 * GIB)
#define SMALL_SIZE GIB

size_t private_footprint;
uint64_t private_overhead_ns, private_stub_ns;

static struct range unreserved, small;

bool private_start(void)
{
    uintptr_t places = (PRIVATE_RANGE.end - PRIVATE_RANGE.start - TOTAL_SIZE) / GIB;
    uintptr_t base = PRIVATE_RANGE.start + os_clock(CLOCK_MONOTONIC) % places * GIB;
    unreserved = (struct range){base, base + TOTAL_SIZE};
    small.start = (uintptr_t)private_reserve(SMALL_SIZE);
    small.end = small.start + SMALL_SIZE;
    return os_map_at(base, TOTAL_SIZE, PROT_READ | PROT_WRITE);
}

static void *take(struct range *from, size_t size)
{
    if (from->end - from->start < size)
        worker_give_up();
    from->start += size;
    return (void *)(from->start - size);
}

void *private_reserve(size_t size)
{
    return take(&unreserved, round_up(size, 2 * MIB) + 2 * MIB);
}

void *private_allocate(size_t size)
{
    private_footprint += min(size, 16 * KIB); /* larger ones are sparse tables */
    return take(&small, round_up(size, 16));
}
