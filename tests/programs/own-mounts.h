#ifndef BOP_TESTS_OWN_MOUNTS_H
#define BOP_TESTS_OWN_MOUNTS_H

#include <fcntl.h>
#include <sched.h>
#include <sys/stat.h>
#include <unistd.h>

#include "work.h"

static void write_file(const char *path, const char *format, unsigned value)
{
    int fd = open(path, O_WRONLY | O_CREAT, 0644);
    REQUIRE(fd >= 0 && dprintf(fd, format, value) > 0 && close(fd) == 0);
}

/* Lets the program mount things for itself alone, and makes a folder "place" for that. */
static void have_own_mounts(void)
{
    unsigned user = geteuid(), group = getegid();
    SKIP_UNLESS(unshare(CLONE_NEWUSER | CLONE_NEWNS) == 0, "namespaces cannot be made here");
    write_file("/proc/self/setgroups", "deny", 0);
    write_file("/proc/self/uid_map", "0 %u 1", user);
    write_file("/proc/self/gid_map", "0 %u 1", group);
    REQUIRE(mkdir("place", 0755) == 0);
}

#endif
