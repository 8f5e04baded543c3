/*
 * cores.c - how many cores and processes, and how much memory, this process may use.
 *
 * Runs inside the user's program: no malloc, no stdio stream, no descriptor left open.
 */
#include "cores.h"

#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

/* The most that Linux can be built for; sched_getaffinity refuses a mask that is too small. */
enum { MOST_CPUS = 8192 };

/* Leaves `text` empty if the file cannot be read. */
static void read_text(const char *path, char *text, size_t size)
{
    ssize_t length = 0;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd >= 0) {
        length = read(fd, text, size - 1);
        close(fd);
    }
    text[MAX(length, 0)] = '\0';
}

/* The number in a field of a cgroup's file, or 0 if it is absent or says "max". */
static long long read_field(const char *mount, const char *group, const char *file, bool second)
{
    char path[PATH_MAX], text[64];
    if (snprintf(path, sizeof path, "%s%s/%s", mount, group, file) >= (int)sizeof path)
        return 0;
    read_text(path, text, sizeof text);
    return strtoll(second ? strchrnul(text, ' ') : text, NULL, 10);
}

/* One group's own limit, or ULLONG_MAX. */
typedef unsigned long long limit_reader(const char *mount, const char *group, bool version_2);

static unsigned long long own_quota(const char *mount, const char *group, bool version_2)
{
    long long quota = read_field(mount, group, version_2 ? "cpu.max" : "cpu.cfs_quota_us", false);
    if (quota <= 0)
        return ULLONG_MAX;
    long long period =
        read_field(mount, group, version_2 ? "cpu.max" : "cpu.cfs_period_us", version_2);
    if (period <= 0)
        return ULLONG_MAX;
    return MAX(1, MIN((quota + period / 2) / period, MOST_CPUS));
}

static unsigned long long own_memory(const char *mount, const char *group, bool version_2)
{
    long long bytes =
        read_field(mount, group, version_2 ? "memory.max" : "memory.limit_in_bytes", false);
    return bytes > 0 ? (unsigned long long)bytes : ULLONG_MAX;
}

static unsigned long long own_processes(const char *mount, const char *group, bool version_2)
{
    (void)version_2;
    long long count = read_field(mount, group, "pids.max", false);
    return count > 0 ? (unsigned long long)count : ULLONG_MAX;
}

/* Climbing also finds a container's group, which is mounted as the root under any name. */
static unsigned long long inherited_limit(const char *mount, char *group, bool version_2,
                                          limit_reader *own_limit)
{
    unsigned long long limit = ULLONG_MAX;
    for (char *end = strchr(group, '\0'); end; end = strrchr(group, '/')) {
        *end = '\0';
        unsigned long long own = own_limit(mount, group, version_2);
        limit = MIN(limit, own);
    }
    return limit;
}

static bool lists(char *controllers, const char *controller)
{
    while (controllers)
        if (strcmp(strsep(&controllers, ","), controller) == 0)
            return true;
    return false;
}

static unsigned long long tightest(const char *membership, const char *mount,
                                   const char *controller, limit_reader *own_limit)
{
    char text[4096], version_1_mount[256];
    read_text(membership, text, sizeof text);
    (void)snprintf(version_1_mount, sizeof version_1_mount, "%s/%s", mount, controller);

    unsigned long long limit = ULLONG_MAX;
    /* Each line reads ID:CONTROLLERS:GROUP, and version 2 lists no controllers; see cgroups(7). */
    for (char *rest = text; rest;) {
        char *line = strsep(&rest, "\n");
        strsep(&line, ":");
        char *controllers = strsep(&line, ":");
        if (!line)
            continue;
        bool version_2 = !*controllers;
        if (version_2 || lists(controllers, controller)) {
            unsigned long long own =
                inherited_limit(version_2 ? mount : version_1_mount, line, version_2, own_limit);
            limit = MIN(limit, own);
        }
    }
    return limit;
}

unsigned cores_in_quota(const char *membership, const char *mount)
{
    unsigned long long cores = tightest(membership, mount, "cpu", own_quota);
    return (unsigned)MIN(cores, UINT_MAX);
}

unsigned long long memory_in_quota(const char *membership, const char *mount)
{
    return tightest(membership, mount, "memory", own_memory);
}

unsigned long long processes_in_quota(const char *membership, const char *mount)
{
    return tightest(membership, mount, "pids", own_processes);
}

unsigned cores_usable(void)
{
    cpu_set_t mask[MOST_CPUS / CPU_SETSIZE];
    if (sched_getaffinity(0, sizeof mask, mask) != 0)
        return 1;
    unsigned allowed = CPU_COUNT_S(sizeof mask, mask);
    unsigned quota = cores_in_quota(CGROUP_MEMBERSHIP, CGROUP_MOUNT);
    return MIN(allowed, quota);
}
