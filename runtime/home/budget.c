#include "budget.h"

#include <stdlib.h>
#include <sys/sysinfo.h>

#include "arch/arch.h"
#include "cores.h"

#define MOST_FOR_EACH (512 * MIB)

size_t memory_resident(void)
{
    char text[128] = "", *second = text;
    os_read_file("/proc/self/statm", text, sizeof text - 1);
    (void)strtoul(text, &second, 10);
    return strtoul(second, NULL, 10) * PAGE;
}

/* Workers may take a quarter of what the program leaves, since it may yet grow. */
size_t memory_for_each(unsigned workers, size_t resident)
{
    static size_t limit;
    struct sysinfo machine;
    if (!limit && OS(sysinfo, &machine) == 0)
        limit = min(machine.totalram * machine.mem_unit,
                    memory_in_quota(CGROUP_MEMBERSHIP, CGROUP_MOUNT));
    return min(excess(limit, resident) / 4 / workers, MOST_FOR_EACH);
}
