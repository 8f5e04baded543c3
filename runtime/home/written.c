#include "written.h"

#include <fcntl.h>
#include <linux/userfaultfd.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include "inheritance.h"

/* From <linux/fs.h> and <linux/userfaultfd.h> of Linux 6.7, which the build may not have. */
struct scan_run {
    uint64_t start, end, categories;
};
struct scan {
    uint64_t size, flags, start, end, walk_end, runs, run_count, max_pages;
    uint64_t inverted, all_of, any_of, returned;
};
#define IOCTL_SCAN _IOWR('f', 16, struct scan)
enum {
    SCAN_PROTECT = 1,
    SCAN_CHECK_ASYNC = 2,
    IS_REGISTERED = 1,
    IS_WRITTEN = 2,
    IS_FILE = 4,
    IS_PRESENT = 8,
    FEATURE_UNPOPULATED = 1 << 13,
    FEATURE_ASYNC = 1 << 15,
};

enum {
    SMALLEST_MAPPING = 512 << 10,
    SMALLEST_RUN = 64 << 10,
    MAX_RESTLESS = 32,
    RESTLESS_FORKS = 16,
    MAX_CONFIRMED = 32,
    MAX_FOUND = 16,
    LARGEST_SCRATCH = 512 << 10,
};

static bool is_disabled;
static struct restless {
    struct range range;
    uint64_t until;
} restless[MAX_RESTLESS];
static size_t restless_count;
static uint64_t watches;

/* Ranges found unwritten when home had taken this many page faults. */
static struct range confirmed[MAX_CONFIRMED];
static size_t confirmed_count;
static long confirmed_faults;
static struct range last_asked;

void written_disable(void)
{
    is_disabled = true;
}

void written_expect(struct range range)
{
    struct restless *last = &restless[(restless_count - 1) % MAX_RESTLESS];
    if (restless_count && last->until > watches && range.start >= last->range.start &&
        range.start <= last->range.end + SMALLEST_RUN)
        range = (struct range){last->range.start, max(range.end, last->range.end)};
    else
        last = &restless[restless_count++ % MAX_RESTLESS];
    *last = (struct restless){range, watches + RESTLESS_FORKS};
}

static bool is_candidate(const struct mapping *mapping)
{
    return !is_disabled && mapping->kind == MAPPING_PLAIN && mapping->is_anonymous &&
           mapping->is_writable && mapping->range.end - mapping->range.start >= SMALLEST_MAPPING;
}

bool written_is_worth_watching(void)
{
    for (size_t i = 0; i < inheritance.mapping_count; i++)
        if (is_candidate(&inheritance.mappings[i]))
            return true;
    return false;
}

bool written_is_watching(struct range range)
{
    for (size_t i = 0; schedule && inheritance.watch_file >= 0 && i < inheritance.mapping_count;
         i++)
        if (is_candidate(&inheritance.mappings[i]) &&
            ranges_overlap(inheritance.mappings[i].range, range))
            return true;
    return false;
}

static void add_watched(struct range range)
{
    while (range.start < range.end && inheritance.watched_count < MAX_WATCHED) {
        struct range next = {range.end, range.end};
        for (size_t i = 0; i < min(restless_count, MAX_RESTLESS); i++)
            if (restless[i].until > watches && ranges_overlap(restless[i].range, range) &&
                restless[i].range.start < next.start)
                next = restless[i].range;
        if (next.start >= range.start + SMALLEST_RUN)
            inheritance.watched[inheritance.watched_count++] =
                (struct range){range.start, next.start};
        range.start = next.end;
    }
}

/* Pages that are not present stay unprotected, so a large empty mapping costs nothing. */
static void watch(int uffd, long pagemap, struct range range)
{
    struct uffdio_register request = {
        {range.start, range.end - range.start}, UFFDIO_REGISTER_MODE_WP, 0};
    struct scan_run runs[64];
    struct scan scan = {sizeof scan,
                        SCAN_PROTECT | SCAN_CHECK_ASYNC,
                        range.start,
                        range.end,
                        .runs = (uintptr_t)runs,
                        COUNT_OF(runs),
                        .inverted = IS_FILE,
                        IS_PRESENT | IS_FILE,
                        .returned = IS_PRESENT};
    if (OS(ioctl, uffd, UFFDIO_REGISTER, &request) < 0)
        return;
    for (long count = 1;
         count > 0 && scan.start < scan.end && inheritance.watched_count < MAX_WATCHED;
         scan.start = scan.walk_end) {
        count = OS(ioctl, pagemap, IOCTL_SCAN, &scan);
        for (long i = 0; i < count; i++)
            add_watched((struct range){runs[i].start, runs[i].end});
    }
}

static long open_pagemap(void)
{
    return OS(openat, AT_FDCWD, "/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
}

static int open_userfaultfd(void)
{
    struct uffdio_api api = {UFFD_API, FEATURE_ASYNC | FEATURE_UNPOPULATED, 0};
    /* An inherited filter may kill the program for this call, or for pidfd_getfd later. */
    if (OS(prctl, PR_GET_SECCOMP) != 0)
        return -1;
    int uffd = (int)OS(userfaultfd, O_CLOEXEC | UFFD_USER_MODE_ONLY);
    if (uffd < 0 || OS(ioctl, uffd, UFFDIO_API, &api) == 0)
        return uffd;
    OS(close, uffd);
    return -1;
}

int written_watch(int uffd)
{
    watches++;
    inheritance.watched_count = confirmed_count = 0;
    if (uffd < 0 && written_is_worth_watching())
        uffd = open_userfaultfd();
    long pagemap = uffd < 0 ? -1 : open_pagemap();
    for (size_t i = 0; pagemap >= 0 && i < inheritance.mapping_count; i++) {
        struct range range = inheritance.mappings[i].range;
        /* The frames that are in use at the fork are written all the time. */
        if (is_candidate(&inheritance.mappings[i]) && !ranges_overlap(range, flow_stack))
            watch(uffd, pagemap, range);
    }
    if (pagemap >= 0)
        OS(close, pagemap);
    return uffd;
}

/*
 * The first write to a watched page is a page fault, whether the program or the kernel makes
 * it. Another task's fault is charged to that task, but home must have waited for it.
 */
static long fault_count(void)
{
    struct rusage usage;
    return OS(getrusage, RUSAGE_THREAD, &usage) < 0
               ? -1
               : usage.ru_minflt + usage.ru_majflt + usage.ru_nvcsw + usage.ru_nivcsw;
}

/* Replacing a mapping takes no fault. With `mappings_only` this finds that, and reads no page. */
static long find_written(struct range range, bool mappings_only, struct scan_run *runs, size_t most)
{
    /* Pages whose whole table has been freed are reported as absent, but not as written. */
    struct scan scan = {sizeof scan,
                        SCAN_CHECK_ASYNC,
                        range.start,
                        range.end,
                        .runs = (uintptr_t)runs,
                        most,
                        .inverted = mappings_only ? IS_REGISTERED : IS_PRESENT,
                        .all_of = mappings_only ? IS_REGISTERED : 0,
                        .any_of = IS_WRITTEN | IS_PRESENT,
                        IS_WRITTEN};
    long pagemap = open_pagemap();
    long count = pagemap < 0 ? -1 : OS(ioctl, pagemap, IOCTL_SCAN, &scan);
    if (pagemap >= 0)
        OS(close, pagemap);
    return count;
}

/* Small stretches are mostly the allocator's scratch space. A large one is an earlier phase's
 * result, unless a worker has opened too much and run into it. */
void written_learn(bool in_first_task)
{
    uintptr_t overrun = last_asked.start + (last_asked.end - last_asked.start) / 4;
    for (size_t i = 0; i < inheritance.watched_count; i++) {
        struct scan_run runs[MAX_FOUND];
        long count = find_written(inheritance.watched[i], false, runs, MAX_FOUND);
        for (long j = 0; j < count; j++) {
            struct range run = {runs[j].start, runs[j].end};
            if (run.end - run.start > LARGEST_SCRATCH) {
                if (!ranges_overlap(run, last_asked) || (!in_first_task && run.start < overrun))
                    continue;
                run =
                    (struct range){max(run.start, last_asked.start), min(run.end, last_asked.end)};
            }
            written_expect(run);
        }
    }
}

bool written_none(struct range range)
{
    long faults = fault_count();
    if (faults != confirmed_faults || faults < 0)
        confirmed_count = 0;
    confirmed_faults = faults;
    bool is_confirmed = false;
    for (size_t i = 0; i < min(confirmed_count, MAX_CONFIRMED); i++)
        is_confirmed |= confirmed[i].start <= range.start && range.end <= confirmed[i].end;

    last_asked = range;
    struct scan_run first;
    long found_count = find_written(range, is_confirmed, &first, 1);
    /* The scan passes over addresses that are not mapped; msync does not. */
    if (found_count || OS(msync, range.start, range.end - range.start, MS_ASYNC) < 0)
        return false;
    if (!is_confirmed)
        confirmed[confirmed_count++ % MAX_CONFIRMED] = range;
    return true;
}
