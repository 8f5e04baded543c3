#include "adopt.h"

#include <errno.h>
#include <string.h>
#include <sys/resource.h>

#include "guard.h"
#include "heap/malloc.h"
#include "heap/span.h"
#include "written.h"

struct check {
    const struct task *task;
    const struct segment *segment;
    enum verdict *verdict;
};

const unsigned char *adopt_bytes_read(const struct task *task, const struct record *record,
                                      size_t *size)
{
    *size = record->kind == RECORD_READ ? record->size : PAGE;
    return record->kind == RECORD_READ         ? record->data
           : record->kind == RECORD_READ_AGAIN ? (const unsigned char *)task + record_word(record)
                                               : NULL;
}

/* Once home goes on inside an instance, its own clock must not be behind the worker's. */
static bool has_used_cpu_time(uint64_t ns)
{
    struct rusage usage = {0};
    OS(getrusage, RUSAGE_SELF, &usage);
    return (uint64_t)usage.ru_utime.tv_sec * SECOND +
               (uint64_t)usage.ru_utime.tv_usec * MICROSECOND >=
           ns;
}

static enum verdict check_record(const struct check *check, const struct record *record)
{
    size_t size;
    const unsigned char *read = adopt_bytes_read(check->task, record, &size);
    if (read)
        return memcmp(read, (const void *)record->address, size) ? WRONG_BYTES : VALID;
    switch (record->kind) {
    case RECORD_UNWRITTEN:
        return written_none((struct range){record->address, record_word(record)}) ? VALID
                                                                                  : WRONG_PAGES;
    case RECORD_SPAN:
        return span_check(record->address, (const void *)record->data) ? VALID : WRONG_HEAP;
    case RECORD_CPU_TIME:
        return check->segment->end == AT_MARKER || has_used_cpu_time(record_word(record))
                   ? VALID
                   : WRONG_CLOCK;
    default:
        return VALID;
    }
}

/* A fault leaves the verdict as WRONG_MAPPINGS. */
static bool check_memory(const void *argument)
{
    const struct check *check = argument;
    FOR_EACH_RECORD(record, check->segment)
    {
        enum verdict verdict = check_record(check, record);
        if (verdict != VALID) {
            *check->verdict = verdict;
            return false;
        }
    }
    /* Adoption must not write where the program could not, nor stop halfway. */
    uintptr_t probed = 0;
    FOR_EACH_RECORD(record, check->segment)
    {
        for (uintptr_t at = record->address;
             record->kind == RECORD_WRITE && at < record->address + record->size;
             at = probed + PAGE) {
            if (round_down(at, PAGE) != probed)
                __atomic_fetch_or((volatile unsigned char *)at, 0, __ATOMIC_RELAXED);
            probed = round_down(at, PAGE);
        }
    }
    return true;
}

enum verdict adopt_check(const struct task *task, const struct segment *segment,
                         const struct context *context)
{
    struct entry entry;
    context_entry(context, &entry);
    if (!entries_agree_on_place(&entry, &segment->entry))
        return WRONG_PLACE;
    if (memcmp(&entry, &segment->entry, sizeof entry) != 0)
        return WRONG_REGISTERS;
    enum verdict verdict = WRONG_MAPPINGS;
    return guard_run(check_memory, &(struct check){task, segment, &verdict}) ? VALID : verdict;
}

void adopt(const struct segment *segment, struct context *context)
{
    FOR_EACH_RECORD(record, segment)
    {
        if (record->kind == RECORD_WRITE)
            memcpy((void *)record->address, record->data, record->size);
        else if (record->kind == RECORD_SPAN)
            span_apply(record->address, (const void *)record->data);
        else if (record->kind == RECORD_CONTEXT)
            memcpy(context, record->data, record->size);
    }
    flow = segment->flow;
    /* Frees come last: the allocator writes to blocks that the segment may have written too. */
    void (*release)(void *) = segment->end == AT_MARKER ? home_free : home_free_later;
    int saved = errno;
    FOR_EACH_RECORD(record, segment)
    {
        for (size_t i = 0; record->kind == RECORD_FREE && i < record->size / sizeof(void *); i++)
            release(((void *const *)record->data)[i]);
    }
    errno = saved;
}

void adopt_discard(const struct segment *segment)
{
    FOR_EACH_RECORD(record, segment)
    {
        if (record->kind == RECORD_SPAN)
            span_discard(record->address, (const void *)record->data);
    }
}
