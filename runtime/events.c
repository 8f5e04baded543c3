#include "events.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/single_threaded.h>
#include <time.h>
#include <unistd.h>
#include <unwind.h>

#include "flow.h"
#include "hooks.h"

enum { SNAPSHOT_STACK = 32 << 10, SNAPSHOTS_EACH = 2, SNAPSHOT_PLACES = 1024 };

_Static_assert(DWARF_REGISTERS <= SNAPSHOT_REGISTERS, "a snapshot holds every register");

struct range events_mapping;
uint16_t events_lane;

static uint32_t pid;
static struct {
    uint64_t instance;
    const void *site;
} subject;
static struct {
    uint64_t instance;
    uintptr_t address; /* or 0 */
} awaited;

static void open_log(const char *path)
{
    long fd = OS(openat, AT_FDCWD, path, O_RDWR | O_CLOEXEC);
    if (fd < 0)
        return;
    long size = OS(lseek, fd, 0, SEEK_END);
    long mapped = OS(mmap, NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    OS(close, fd);
    if (mapped >= 0)
        events_mapping = (struct range){(uintptr_t)mapped, (uintptr_t)(mapped + size)};
}

void events_about(uint64_t instance, const void *site)
{
    subject.instance = instance;
    subject.site = site;
}

static struct event *begin(const uint64_t *values, size_t data_size)
{
    if (!events_mapping.end)
        return NULL;
    if (!events_lane)
        pid = (uint32_t)OS(getpid, 0);
    struct event_log *log = (struct event_log *)events_mapping.start;
    size_t size = round_up(sizeof(struct event) + data_size, sizeof(uint64_t));
    uintptr_t at = (uintptr_t)(log + 1) + atomic_fetch_add(&log->used, size);
    if (at < events_mapping.start || at > events_mapping.end - size)
        return NULL;
    struct event *event = (struct event *)at;
    *event = (struct event){.size = (uint32_t)size,
                            .lane = events_lane,
                            .pid = pid,
                            .data_size = (uint32_t)data_size,
                            .time_ns = os_clock(CLOCK_MONOTONIC),
                            .instance = subject.site ? subject.instance : flow.instance,
                            .site = (uintptr_t)(subject.site ? subject.site : flow.site),
                            .own_instance = flow.instance,
                            .own_site = (uintptr_t)flow.site,
                            .own_frame = flow.frame};
    subject.site = NULL;
    if (values)
        memcpy(event->values, values, sizeof event->values);
    return event;
}

static void append(enum event_kind kind, const uint64_t *values, const void *data, size_t size)
{
    struct event *event = begin(values, size);
    if (!event)
        return;
    if (size)
        memcpy(event->data, data, size);
    event->kind = (uint16_t)kind;
}

/*
 * Blocks are too many to log, so home keeps their origins in a cache and logs those that differ.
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

static void log_block_at(uintptr_t address)
{
    const struct origin *latest = NULL;
    for (unsigned table = 0; origins && table < ORIGIN_TABLES; table++)
        for (uintptr_t back = 0; back < 3; back++) {
            const struct origin *origin = origin_slot(table, (address >> max(table, 4)) - back);
            if (range_holds(origin->block, address) && (!latest || origin->serial > latest->serial))
                latest = origin;
        }
    if (latest)
        append(EVENT_BLOCK,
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

void events_follow_allocator(void)
{
    if (!origins)
        return;
    follow(HOOK_malloc, (uintptr_t)follow_malloc);
    follow(HOOK_calloc, (uintptr_t)follow_calloc);
    follow(HOOK_realloc, (uintptr_t)follow_realloc);
    follow(HOOK_aligned_alloc, (uintptr_t)follow_aligned_alloc);
    follow(HOOK_posix_memalign, (uintptr_t)follow_posix_memalign);
}

/* Most blocks are allocated long before the first marker. */
static __attribute__((constructor)) void start(void)
{
    const char *path = secure_getenv(EVENTS_VARIABLE);
    if (path)
        open_log(path);
    if (!events_mapping.end)
        return;
    /* Plain anonymous memory would pass for a large table of the program's, and be watched. */
    long zero = OS(openat, AT_FDCWD, "/dev/zero", O_RDONLY | O_CLOEXEC);
    long mapped = OS(mmap, NULL, sizeof *origins * ORIGIN_TABLES * ORIGIN_SLOTS,
                     PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE, zero, 0);
    OS(close, zero);
    origins = mapped < 0 ? NULL : (struct origin *)mapped;
    hooks_resolve();
    events_follow_allocator();
}

static __attribute__((destructor)) void finish(void)
{
    if (flow.instance)
        EVENT(EVENT_EXIT, 0);
}

void events_add(enum event_kind kind, const uint64_t *values, const void *data, size_t size)
{
    if (kind == EVENT_DIFFERENCE)
        log_block_at(values[0]);
    append(kind, values, data, size);
}

void events_add_text(enum event_kind kind, uint64_t value, const char *text)
{
    if (events_mapping.end)
        events_add(kind, (const uint64_t[EVENT_VALUES]){value}, text, strlen(text));
}

static bool is_novel(enum event_kind kind, uintptr_t pc)
{
    static struct {
        uintptr_t key;
        unsigned count;
    } seen[SNAPSHOT_PLACES];
    uintptr_t key = pc * 16 + kind;
    size_t at = key * UINT64_C(0x9e3779b97f4a7c15) >> 54;
    seen[at].count = seen[at].key == key ? seen[at].count + 1 : 1;
    seen[at].key = key;
    return seen[at].count <= SNAPSHOTS_EACH;
}

bool events_await_write(void)
{
    return awaited.address && awaited.instance == flow.instance && flow.frame;
}

void events_add_snapshot(enum event_kind kind, const uint64_t *values,
                         const struct context *context)
{
    uintptr_t sp = context_sp(context);
    bool is_wanted = is_novel(kind, context->pc);
    if (kind == EVENT_READ && is_wanted) {
        awaited.instance = flow.instance;
        awaited.address = values[0];
    } else if (kind == EVENT_STOP || (kind == EVENT_WRITE && values[0] == awaited.address)) {
        awaited.address = 0;
    }
    if (!is_wanted && kind != EVENT_STOP)
        return;
    size_t size = is_wanted && range_holds(flow_stack, sp) && sp % sizeof(uintptr_t) == 0
                      ? min(flow_stack.end - sp, SNAPSHOT_STACK)
                      : 0;
    struct event *event = begin(values, sizeof(struct event_snapshot) + size);
    if (!event)
        return;
    struct event_snapshot *snapshot = (struct event_snapshot *)event->data;
    *snapshot = (struct event_snapshot){context->pc, sp, .register_count = DWARF_REGISTERS};
    context_dwarf_registers(context, snapshot->registers);
    for (size_t done = 0, part; done < size; done += part) {
        part = min(size - done, PAGE - (sp + done) % PAGE);
        flow_read_stack(snapshot->stack + done, sp + done, part);
    }
    event->kind = (uint16_t)kind;
}
