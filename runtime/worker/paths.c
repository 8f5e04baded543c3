/*
 * paths.c - opens what home would open, through home's entries in /proc.
 */
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statfs.h>

#include "files.h"
#include "track/access.h"

enum { PREFIX_ROOM = 48 };

bool paths_translate(int directory, uintptr_t path, char *name, size_t size)
{
    char *end = os_append(name, "/proc/", (uint64_t)inheritance.home);
    if (directory == AT_FDCWD) {
        memcpy(end, "/cwd", sizeof "/cwd");
        end += sizeof "/cwd" - 1;
    } else {
        end = os_append(end, "/fd/", (uint64_t)directory);
    }
    if (!path)
        return true;
    *end++ = '/';
    if (!access_read_string(end, path, size - PREFIX_ROOM))
        return false;
    if (*end == '/')
        memmove(name, end, size - PREFIX_ROOM);
    return true;
}

/* The kernel's own files can lose their contents, or do things, when they are read. */
static bool is_harmless(long fd)
{
    struct stat status;
    struct statfs system;
    return OS(newfstatat, fd, "", &status, AT_EMPTY_PATH) == 0 &&
           (S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)) && OS(fstatfs, fd, &system) == 0 &&
           (system.f_blocks || system.f_type == TMPFS_MAGIC || system.f_type == RAMFS_MAGIC);
}

long paths_open(const char *name, int flags)
{
    /* O_PATH finds the file without opening it, so its kind can be checked first. */
    long place = OS(openat, AT_FDCWD, name, O_PATH | (flags & (O_DIRECTORY | O_NOFOLLOW))), fd = 0;
    if (place < 0)
        return place;
    if (is_harmless(place)) {
        char own[PREFIX_ROOM];
        os_append(own, "/proc/self/fd/", (uint64_t)place);
        fd = OS(openat, AT_FDCWD, own, O_RDONLY | O_NONBLOCK | O_NOATIME);
        if (fd == -EPERM) /* only a file's owner may leave its access time alone */
            fd = OS(openat, AT_FDCWD, own, O_RDONLY | O_NONBLOCK);
    }
    OS(close, place);
    return fd;
}
