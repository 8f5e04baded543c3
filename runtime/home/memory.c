#include "memory.h"

#include <stdlib.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>

#include "arch/arch.h"
#include "cores.h"
#include "home.h"
#include "team.h"

#define MOST_FOR_EACH (512 * MIB)

enum {
    FAULT_NS = 1000,
    /* Home is thrashing after this many faults at less than this interval. */
    THRASHING_FAULTS = 600,
    THRASHING_INTERVAL_NS = 4000,
    THRASHING_WINDOW_NS = 20000000,
};

/* Since when home has been faulting fast. */
static struct spell {
    uint64_t ns, faults;
} spell;
static size_t resident;
static uint64_t forked_ns, faults_at_fork, faults_counted;

static size_t resident_bytes(void)
{
    char text[128] = "", *second = text;
    os_read_file("/proc/self/statm", text, sizeof text - 1);
    (void)strtoul(text, &second, 10);
    return strtoul(second, NULL, 10) * PAGE;
}

/* Workers may take a quarter of what the program leaves, since it may yet grow. */
size_t memory_for_each(unsigned workers)
{
    static size_t limit;
    struct sysinfo machine;
    if (!limit && OS(sysinfo, &machine) == 0)
        limit = min(machine.totalram * machine.mem_unit,
                    memory_in_quota(CGROUP_MEMBERSHIP, CGROUP_MOUNT));
    resident = resident_bytes();
    return min(excess(limit, resident) / 4 / workers, MOST_FOR_EACH);
}

bool memory_is_strictly_counted(void)
{
    static char mode;
    if (!mode)
        os_read_file("/proc/sys/vm/overcommit_memory", &mode, 1);
    return mode == '2';
}

static uint64_t fault_count(void)
{
    struct rusage usage = {0};
    OS(getrusage, RUSAGE_THREAD, &usage);
    return (uint64_t)usage.ru_minflt;
}

void memory_note_fork(void)
{
    forked_ns = home_clock();
    spell = (struct spell){forked_ns, 0};
    faults_at_fork = fault_count();
    faults_counted = 0;
}

static uint64_t faults_since_fork(void)
{
    return min(excess(fault_count(), faults_at_fork), resident / PAGE);
}

uint64_t memory_copying_ns(void)
{
    uint64_t before = faults_counted;
    if (faults_counted < resident / PAGE)
        faults_counted = faults_since_fork();
    return excess(faults_counted, before) * FAULT_NS;
}

uint64_t memory_thrashing_ns(bool workers_are_idle)
{
    uint64_t now = home_clock(),
             elapsed_ns = excess(now - spell.ns, spell.ns == forked_ns ? team_start_ns : 0);
    if (!workers_are_idle && now - forked_ns > team_start_ns + THRASHING_WINDOW_NS)
        return 0;
    uint64_t faults = faults_since_fork() - spell.faults;
    if (faults * THRASHING_INTERVAL_NS > elapsed_ns)
        return faults >= THRASHING_FAULTS ? resident / PAGE * FAULT_NS : 0;
    spell = (struct spell){now, spell.faults + faults};
    return 0;
}
