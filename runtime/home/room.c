#include "room.h"

#include <string.h>
#include <sys/mman.h>
#include <sys/shm.h>

#include "home.h"
#include "hooks.h"
#include "inheritance.h"
#include "settings.h"

static struct window *const windows = inheritance.windows;

static bool is_unmapped(struct range range)
{
    size_t size = range.end - range.start;
    return !size || (os_map_at(range.start, size, PROT_NONE) && OS(munmap, range.start, size) == 0);
}

bool room_is_free(unsigned lane)
{
    struct range unused = {unit_address(lane, span_extent(lane)), unit_address(lane, ARENA_UNITS)};
    return is_unmapped(PRIVATE_RANGE) && is_unmapped(unused);
}

bool room_is_needed(struct range range)
{
    return ranges_overlap(range, PRIVATE_RANGE) ||
           ranges_overlap(range, (struct range){PLOTS_BASE, plot_start(home_settings.workers)});
}

static struct range heap_up_to(uintptr_t end)
{
    /* Linux keeps a page free above it. */
    return (struct range){(uintptr_t)OS(brk, 0), end + PAGE};
}

static size_t segment_size(uintptr_t id)
{
    struct shmid_ds status = {0};
    OS(shmctl, id, IPC_STAT, &status);
    return status.shm_segsz;
}

struct range room_claimed_by(long number, const uintptr_t *arguments)
{
    uintptr_t start = 0, size = 0;
    if (number == SYS_brk)
        return heap_up_to(arguments[0]);
    if (number == HOOKS_SBRK)
        return heap_up_to((uintptr_t)OS(brk, 0) + arguments[0]);
    if (number == SYS_mmap || number == SYS_munmap) {
        start = arguments[0];
        size = arguments[1];
    } else if (number == SYS_mremap && arguments[3] != MREMAP_MAYMOVE) {
        start = arguments[3] & MREMAP_FIXED ? arguments[4] : arguments[0];
        size = arguments[2];
    } else if (number == SYS_shmat) {
        start = arguments[1];
        size = segment_size(arguments[0]);
    }
    return (struct range){start, start ? start + size : 0};
}

void room_reserve_window(struct range code, uintptr_t unwind_table)
{
    size_t at = 0;
    while (at < inheritance.window_count && memcmp(&windows[at].code, &code, sizeof code) != 0)
        at++;
    if (at == inheritance.window_count && at < MAX_WINDOWS)
        inheritance.window_count += code_reserve(code, &windows[at]);
    if (at < inheritance.window_count)
        windows[at].unwind_table = unwind_table;
}

static void drop(size_t at)
{
    OS(munmap, windows[at].room.start, windows[at].room.end - windows[at].room.start);
    windows[at] = windows[--inheritance.window_count];
}

void room_keep_windows(const struct range *loaded, size_t count)
{
    for (size_t at = inheritance.window_count; at--;) {
        bool is_loaded = false;
        for (size_t i = 0; i < count; i++)
            is_loaded |= !memcmp(&loaded[i], &windows[at].code, sizeof *loaded);
        if (!is_loaded)
            drop(at);
    }
}

bool room_has_window_in(struct range range)
{
    for (size_t at = 0; at < inheritance.window_count; at++)
        if (ranges_overlap(windows[at].room, range))
            return true;
    return false;
}

void room_yield_windows(struct range range)
{
    for (size_t at = inheritance.window_count; at--;)
        if (ranges_overlap(windows[at].room, range))
            drop(at);
}
