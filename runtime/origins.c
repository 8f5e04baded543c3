#include "origins.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/single_threaded.h>
#include <unwind.h>

#include "events.h"
#include "hooks.h"

/*
 * A block of 2^n bytes or more, but less than twice that, is in table n at its address over 2^n.
 * Frees are not seen: where entries overlap, the latest is right.
 */
enum { ORIGIN_TABLES = 40, ORIGIN_SLOTS = 1 << 14 };

/* Unwinding takes microseconds, so it is paid for from credit that allocations earn. */
enum { UNWIND_PRICE = 1 << 16, ALLOCATION_WAGE = 8, MOST_CREDIT = 2048 * UNWIND_PRICE };

static struct origin {
    struct range block;
    uint64_t serial;
    uintptr_t callers[BLOCK_CALLERS]; /* return addresses, innermost first, up to a zero */
} * origins;

static struct origin *origin_slot(unsigned table, uintptr_t cell)
{
    return &origins[(size_t)table * ORIGIN_SLOTS + cell % ORIGIN_SLOTS];
}

struct climb {
    uintptr_t *callers;
    size_t count;
};

static _Unwind_Reason_Code note_caller(struct _Unwind_Context *frame, void *argument)
{
    struct climb *climb = argument;
    uintptr_t pc = _Unwind_GetIP(frame);
    if (climb->count || pc == climb->callers[0])
        climb->callers[climb->count++] = pc;
    return climb->count < BLOCK_CALLERS ? _URC_NO_REASON : _URC_NORMAL_STOP;
}

/* The first is known. */
static __attribute__((noinline)) void note_callers(uintptr_t callers[BLOCK_CALLERS])
{
    memset(callers + 1, 0, (BLOCK_CALLERS - 1) * sizeof *callers);
    _Unwind_Backtrace(note_caller, &(struct climb){callers, 0});
}

static void *note_block(void *block, size_t size, void *caller)
{
    static uint64_t serial, credit = MOST_CREDIT;
    if (!block || !size || size >> ORIGIN_TABLES || !__libc_single_threaded)
        return block;
    unsigned table = 63 - (unsigned)__builtin_clzll(size);
    uintptr_t start = (uintptr_t)block;
    struct origin *origin = origin_slot(table, start >> max(table, 4));
    origin->block = (struct range){start, start + size};
    origin->serial = ++serial;
    origin->callers[0] = (uintptr_t)caller;
    origin->callers[1] = 0;
    credit = min(credit + ALLOCATION_WAGE + size / 16, MOST_CREDIT);
    if (credit >= UNWIND_PRICE) {
        credit -= UNWIND_PRICE;
        note_callers(origin->callers);
    }
    return block;
}

void origins_log_block_at(uintptr_t address)
{
    const struct origin *latest = NULL;
    for (unsigned table = 0; origins && table < ORIGIN_TABLES; table++)
        for (uintptr_t back = 0; back < 3; back++) {
            const struct origin *origin = origin_slot(table, (address >> max(table, 4)) - back);
            if (range_holds(origin->block, address) && (!latest || origin->serial > latest->serial))
                latest = origin;
        }
    if (latest)
        events_add(EVENT_BLOCK,
                   (const uint64_t[EVENT_VALUES]){latest->block.start,
                                                  latest->block.end - latest->block.start},
                   latest->callers, sizeof latest->callers);
}

/* What each hook led to before it led here. Workers put their own in every slot. */
static uintptr_t followed[HOOK_COUNT];
#define FOLLOWED(name) ((__typeof__(&(name)))followed[HOOK_##name])

static void *follow_malloc(size_t size)
{
    return note_block(FOLLOWED(malloc)(size), size, __builtin_return_address(0));
}

static void *follow_calloc(size_t count, size_t each)
{
    return note_block(FOLLOWED(calloc)(count, each), count * each, __builtin_return_address(0));
}

static void *follow_realloc(void *block, size_t size)
{
    return note_block(FOLLOWED(realloc)(block, size), size, __builtin_return_address(0));
}

static void *follow_aligned_alloc(size_t alignment, size_t size)
{
    return note_block(FOLLOWED(aligned_alloc)(alignment, size), size, __builtin_return_address(0));
}

static int follow_posix_memalign(void **block, size_t alignment, size_t size)
{
    int error = FOLLOWED(posix_memalign)(block, alignment, size);
    note_block(error ? NULL : *block, size, __builtin_return_address(0));
    return error;
}

static void follow(enum hook hook, uintptr_t follower)
{
    if (hook_slots[hook] != follower)
        followed[hook] = hook_slots[hook];
    hook_slots[hook] = follower;
}

void origins_follow_allocator(void)
{
    if (!origins)
        return;
    follow(HOOK_malloc, (uintptr_t)follow_malloc);
    follow(HOOK_calloc, (uintptr_t)follow_calloc);
    follow(HOOK_realloc, (uintptr_t)follow_realloc);
    follow(HOOK_aligned_alloc, (uintptr_t)follow_aligned_alloc);
    follow(HOOK_posix_memalign, (uintptr_t)follow_posix_memalign);
}

void origins_start(void)
{
    /* Plain anonymous memory would pass for a large table of the program's, and be watched. */
    long zero = OS(openat, AT_FDCWD, "/dev/zero", O_RDONLY | O_CLOEXEC);
    long mapped = OS(mmap, NULL, sizeof *origins * ORIGIN_TABLES * ORIGIN_SLOTS,
                     PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE, zero, 0);
    OS(close, zero);
    origins = mapped < 0 ? NULL : (struct origin *)mapped;
    hooks_resolve();
    origins_follow_allocator();
}
