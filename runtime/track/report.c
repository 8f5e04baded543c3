#include "report.h"

#include <string.h>

#include "private.h"

uint32_t report_version;

static struct task *task;
static struct segment *segment;
static size_t used, capacity;
static bool overflowed;
static struct range left_out;

void report_start(struct range ignored, size_t limit)
{
    capacity = limit;
    left_out = ignored;
    task = private_reserve(TASK_LIMIT + sizeof *segment);
}

void report_begin_task(void)
{
    task->size = sizeof *task;
    report_version++;
}

struct task *report_task(void)
{
    return task;
}

struct segment *report_open(void)
{
    segment = (struct segment *)((char *)task + task->size);
    used = task->size + sizeof *segment;
    overflowed = used > capacity;
    return segment;
}

bool report_is_open(void)
{
    return segment;
}

void report_drop(void)
{
    report_version += segment != NULL;
    segment = NULL;
}

bool report_close(void)
{
    if (overflowed) {
        report_drop();
        return false;
    }
    segment->size = (uint32_t)(used - task->size);
    task->size = used;
    segment = NULL;
    return true;
}

static uint32_t append(enum record_kind kind, unsigned flags, uintptr_t address, const void *data,
                       size_t size)
{
    overflowed |= size > capacity || used + sizeof(struct record) + size > capacity;
    if (overflowed)
        return 0;
    struct record *record = (struct record *)((char *)task + used);
    *record = (struct record){address, (uint32_t)size, (uint16_t)kind, (uint16_t)flags};
    memcpy(record->data, data, size);
    used = (size_t)((const char *)record_after(record) - (char *)task);
    return (uint32_t)((char *)record->data - (char *)task);
}

uint32_t report_add(enum record_kind kind, unsigned flags, uintptr_t address, const void *data,
                    size_t size)
{
    if (!segment)
        return 0;
    uintptr_t end = address + size;
    if ((kind != RECORD_READ && kind != RECORD_WRITE) ||
        !ranges_overlap((struct range){address, end}, left_out))
        return append(kind, flags, address, data, size);
    if (address < left_out.start)
        append(kind, flags, address, data, left_out.start - address);
    if (end > left_out.end)
        append(kind, flags, left_out.end, (const char *)data + (left_out.end - address),
               end - left_out.end);
    return 0;
}
