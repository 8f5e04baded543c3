#include "events.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "flow.h"
#include "origins.h"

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

/* Most blocks are allocated long before the first marker. */
static __attribute__((constructor)) void start(void)
{
    const char *path = secure_getenv(EVENTS_VARIABLE);
    if (path)
        open_log(path);
    if (events_mapping.end)
        origins_start();
}

static __attribute__((destructor)) void finish(void)
{
    if (flow.instance)
        EVENT(EVENT_EXIT, 0);
}

void events_add(enum event_kind kind, const uint64_t *values, const void *data, size_t size)
{
    if (kind == EVENT_DIFFERENCE)
        origins_log_block_at(values[0]);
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
