/*
 * allocator.c - the malloc family in a worker.
 *
 * An instance gets fresh blocks. A scout gets the blocks that home will get. A
 * guess at a library call gets memory that home never hears of.
 */
#include <string.h>

#include "heap/fresh.h"
#include "track/access.h"
#include "track/map.h"
#include "worker.h"

enum { SCRAP_LIMIT = 1 << 20, REMEMBERED_BLOCKS = 256 };

/* The sizes of blocks lately taken from the shelves. */
static struct shelved {
    uintptr_t block;
    size_t size;
} shelved[REMEMBERED_BLOCKS];

static struct shelved *shelved_entry(uintptr_t block)
{
    return &shelved[(block >> 4 ^ block >> 12) % REMEMBERED_BLOCKS];
}

static struct quick answer(uintptr_t result)
{
    return (struct quick){result, result != 0};
}

/* The size that a call asks for, where that is all there is to it; or else SIZE_MAX. */
static size_t plain_size(enum hook hook, uintptr_t first, uintptr_t second)
{
    size_t size = SIZE_MAX;
    if (hook == HOOK_calloc)
        return __builtin_mul_overflow(first, second, &size) ? SIZE_MAX : size;
    return hook == HOOK_malloc ? first : hook == HOOK_realloc ? second : size;
}

static struct quick resize(uintptr_t block, size_t size)
{
    size_t old = size ? fresh_block_size(block) : 0;
    if (!old)
        return answer(0);
    if (size <= old && size >= old / 4)
        return answer(block);
    /* A block that grows step by step should not be copied at each one. */
    uintptr_t moved = fresh_allocate(size > old && size - old < old / 4 ? old + old / 4 : size);
    if (moved && !access_copy(moved, block, min(old, size))) {
        fresh_free(moved);
        return answer(0);
    }
    if (moved)
        fresh_free(block);
    return answer(moved);
}

struct quick allocator_quick(enum hook hook, uintptr_t first, uintptr_t second)
{
    if (hook == HOOK_free) {
        if (first && worker.mode == RECORDING)
            fresh_free(first);
        return (struct quick){0, true};
    }
    if (worker.mode != RECORDING || !flow.frame)
        return answer(0);
    switch (hook) {
    case HOOK_malloc:
        return answer(fresh_allocate(first));
    case HOOK_calloc:
        return answer(fresh_allocate_zeroed(plain_size(hook, first, second)));
    case HOOK_realloc:
        return first ? resize(first, second) : answer(fresh_allocate(second));
    case HOOK_memalign:
    case HOOK_aligned_alloc:
        return answer(fresh_allocate_aligned(first, second));
    case HOOK_valloc:
        return answer(fresh_allocate_aligned(PAGE, first));
    case HOOK_pvalloc:
        return answer(fresh_allocate_aligned(PAGE, max(first, round_up(first, PAGE))));
    case HOOK_malloc_usable_size:
        return answer(fresh_block_size(first));
    default:
        return answer(0);
    }
}

static struct quick align_through_pointer(const struct context *context)
{
    size_t alignment = context_argument(context, 1);
    uintptr_t block = alignment >= sizeof(void *)
                          ? fresh_allocate_aligned(alignment, context_argument(context, 2))
                          : 0;
    if (block && access_write(context_argument(context, 0), &block, sizeof block))
        return (struct quick){0, true};
    if (block)
        fresh_free(block);
    return answer(0);
}

static uintptr_t take_from_shelf(struct context *context, size_t size)
{
    struct gap_shelves *shelves = &schedule->shelves;
    if (size > GAP_LARGEST || flow.gap_allocations >= GAP_BUDGET)
        return 0;
    unsigned class = size_class(size);
    uint32_t *taken = &gap_cursors.taken[class];
    for (uint32_t news = schedule->news; (int32_t)(shelves->stocked[class] - *taken) <= 0;
         news = schedule->news) {
        shelves->is_short[class] = true;
        shelves->any_short = true;
        task_wait(context, news);
    }
    uintptr_t block = shelves->blocks[class][(*taken)++ % GAP_DEPTH];
    size_t room = gap_room(class);
    flow.gap_allocations++;
    *shelved_entry(block) = (struct shelved){block, room};
    return map_ensure((struct range){block, block + room}) && access_zero(block, room) ? block : 0;
}

/* Follows what home does between regions. */
static struct quick scout(struct context *context, uintptr_t old, size_t size)
{
    const struct shelved *entry = shelved_entry(old);
    size_t old_size = old && entry->block == old ? entry->size : 0;
    if (old && size <= old_size && size >= old_size / 4)
        return answer(old);
    uintptr_t block = take_from_shelf(context, size);
    if (block && old)
        access_copy(block, old, old_size ? min(old_size, size) : size);
    return answer(block);
}

void allocator_call(struct context *context, enum hook hook)
{
    uintptr_t first = context_argument(context, 0), second = context_argument(context, 1);
    uintptr_t old = hook == HOOK_realloc ? first : 0;
    size_t size = plain_size(hook, first, second);
    struct quick quick = allocator_quick(hook, first, second);
    if (!quick.is_done && worker.mode == RECORDING && !flow.frame)
        task_leave_gap_to_home(context, true);
    if (!quick.is_done && worker.mode == SCOUTING)
        quick = scout(context, old, size);
    else if (!quick.is_done && worker.mode == GUESSING && !old && size <= SCRAP_LIMIT)
        quick = answer((uintptr_t)private_allocate(size));
    else if (worker.mode == RECORDING && hook == HOOK_posix_memalign)
        quick = align_through_pointer(context);
    if (!quick.is_done)
        task_refuse(context, STOP_ALLOCATION, size);
    worker_return(context, quick.result);
}
