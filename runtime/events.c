#include "events.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include "flow.h"

enum { SNAPSHOT_STACK = 32 << 10, SNAPSHOTS_EACH = 2, SNAPSHOT_PLACES = 1024 };

struct range events_mapping;
uint16_t events_lane;

static uint32_t pid;
static struct {
    uint64_t instance;
    const void *site;
} subject;

void events_open(const char *path)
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
                            .site = (uintptr_t)(subject.site ? subject.site : flow.site)};
    subject.site = NULL;
    if (values)
        memcpy(event->values, values, sizeof event->values);
    return event;
}

void events_add(enum event_kind kind, const uint64_t *values, const void *data, size_t size)
{
    struct event *event = begin(values, size);
    if (!event)
        return;
    if (size)
        memcpy(event->data, data, size);
    event->kind = (uint16_t)kind;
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

void events_add_snapshot(enum event_kind kind, const uint64_t *values,
                         const struct context *context)
{
    uintptr_t sp = context_sp(context);
    bool is_wanted = is_novel(kind, context->pc);
    if (!is_wanted && kind != EVENT_STOP)
        return;
    size_t size = is_wanted && range_holds(flow_stack, sp) && sp % sizeof(uintptr_t) == 0
                      ? min(flow_stack.end - sp, SNAPSHOT_STACK)
                      : 0;
    struct event *event = begin(values, sizeof(struct event_snapshot) + size);
    if (!event)
        return;
    struct event_snapshot *snapshot = (struct event_snapshot *)event->data;
    *snapshot = (struct event_snapshot){.pc = context->pc, .sp = sp, .frame = flow.frame};
    context_dwarf_registers(context, snapshot->registers);
    for (size_t done = 0, part; done < size; done += part) {
        part = min(size - done, PAGE - (sp + done) % PAGE);
        flow_read_stack(snapshot->stack + done, sp + done, part);
    }
    event->kind = (uint16_t)kind;
}
