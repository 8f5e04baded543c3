/*
 * log.c - the log is a file in memory that has no name but the one below /proc, so it cannot
 * fill a disk or be left behind, and the program inherits no descriptor.
 */
#include "log.h"
#include "support/text.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

/* Only the part that is written takes memory. */
#define LOG_SIZE (256 * MIB)

int log_create(void)
{
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_FSIZE, &limit);
    int fd = memfd_create("bop-events", MFD_CLOEXEC);
    if (fd < 0 || ftruncate(fd, (off_t)min(LOG_SIZE, limit.rlim_cur)) != 0)
        die(EXIT_FAILURE, "cannot create the log of events: %s", strerror(errno));
    const char *path = text_format("/proc/%d/fd/%d", getpid(), fd);
    if (access(path, W_OK) != 0)
        die(EXIT_FAILURE, "cannot reach %s: %s; is /proc mounted?", path, strerror(errno));
    setenv(EVENTS_VARIABLE, path, true);
    return fd;
}

static bool is_whole(const struct event *event, size_t room)
{
    return event->size <= room &&
           event->size == round_up(sizeof *event + event->data_size, sizeof(uint64_t));
}

static int compare(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static uint64_t series_of(const struct event *note)
{
    return (uint64_t)note->pid << 32 | (uint64_t)note->lane << 16 | note->kind;
}

static int compare_notes(const void *first, const void *second)
{
    const struct event *const *a = first, *const *b = second;
    int order = compare(series_of(*a), series_of(*b));
    return order ? order : compare((*a)->time_ns, (*b)->time_ns);
}

const struct log *log_read(int fd)
{
    static struct log log;
    struct event_log header = {0};
    size_t room = excess((size_t)lseek(fd, 0, SEEK_END), sizeof header);
    log.is_full = pread(fd, &header, sizeof header, 0) == sizeof header && header.used > room;
    size_t size = min(header.used, room);
    /* A copy, since processes that the program has left behind may still be writing. */
    static unsigned char *bytes;
    bytes = allocated(malloc(size + 1));
    if (pread(fd, bytes, size, sizeof header) != (ssize_t)size)
        die(EXIT_FAILURE, "cannot read the log of events: %s", strerror(errno));

    size_t most = size / sizeof(struct event) + 1;
    log.events = allocated(calloc(most, sizeof(const struct event *)));
    log.notes = allocated(calloc(most, sizeof(const struct event *)));
    for (size_t at = 0; at + sizeof(struct event) <= size;) {
        const struct event *event = (const struct event *)(bytes + at);
        /* A worker that is killed can leave a hole. */
        if (!is_whole(event, size - at)) {
            at += sizeof(uint64_t);
            continue;
        }
        at += event->size;
        if (event->kind != EVENT_UNFINISHED && event->kind < EVENT_KINDS)
            log.events[log.count++] = event;
        if (event->kind == EVENT_TRACKING ||
            (event->kind == EVENT_STOP && !log_is_scouts_stop(event)))
            log.notes[log.note_count++] = event;
    }
    qsort(log.notes, log.note_count, sizeof(const struct event *), compare_notes);
    return &log;
}

const struct event *log_note(const struct log *log, const struct event *task, enum event_kind kind)
{
    const struct event *wanted = &(struct event){.pid = task->pid,
                                                 .lane = (uint16_t)(task->values[TASK_LANE] + 1),
                                                 .kind = (uint16_t)kind,
                                                 .time_ns = task->values[TASK_BEGAN]};
    size_t low = 0;
    for (size_t high = log->note_count; low < high;) {
        size_t middle = (low + high) / 2;
        if (compare_notes(&log->notes[middle], &wanted) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == log->note_count || series_of(log->notes[low]) != series_of(wanted))
        return NULL;
    /* A stop comes before the task's end, and the sum of its tracking just after. */
    const struct event *note = log->notes[low];
    return kind == EVENT_TRACKING || note->time_ns <= task->values[TASK_ENDED] ? note : NULL;
}

const char *log_text(const struct event *event)
{
    return text_format("%.*s", (int)event->data_size, (const char *)event->data);
}

const struct event_snapshot *log_snapshot(const struct event *event)
{
    const struct event_snapshot *snapshot = (const struct event_snapshot *)event->data;
    return event->data_size >= sizeof *snapshot && snapshot->register_count <= SNAPSHOT_REGISTERS
               ? snapshot
               : NULL;
}
