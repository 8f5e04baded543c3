#include "proc.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/statfs.h>

#include "bits.h"

bool proc_may_be_memory(const char *path)
{
    const char *name = path;
    for (; path && *path; path++)
        name = *path == '/' ? path + 1 : name;
    return path - name == 3 && !memcmp(name, "mem", 3);
}

static bool is_in_proc(long fd)
{
    struct statfs system;
    return OS(fstatfs, fd, &system) == 0 && system.f_type == PROC_SUPER_MAGIC;
}

bool proc_is_memory(int directory, const char *path)
{
    long place = proc_may_be_memory(path) ? OS(openat, directory, path, O_PATH | O_CLOEXEC) : -1;
    if (place < 0)
        return false;
    bool is_memory = is_in_proc(place);
    OS(close, place);
    return is_memory;
}

bool proc_is_open(void)
{
    uint64_t open[MAX_FILES / 64];
    os_find_open_files(open);
    for (int fd = 0; fd < MAX_FILES; fd++)
        if (bits_test(open, (size_t)fd) && (OS(fcntl, fd, F_GETFL) & O_ACCMODE) != O_RDONLY &&
            is_in_proc(fd))
            return true;
    return false;
}
