/*
 * paths.c - finds programs, and the files that come with bop.
 *
 * Only the layout below the prefix is compiled in, so an installation can be moved.
 */
#include "paths.h"
#include "text.h"

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *own_folder(void)
{
    static char folder[PATH_MAX];
    if (!folder[0]) {
        if (!realpath("/proc/self/exe", folder) &&
            !realpath((const char *)getauxval(AT_EXECFN), folder))
            die(EXIT_FAILURE, "cannot find the bop executable: %s", strerror(errno));
        *strrchr(folder, '/') = '\0';
    }
    return folder;
}

/* The way from here to a file that was configured to be in `folder`. */
static const char *installed(const char *folder, const char *file)
{
    const char *path = own_folder();
    const char *from = BINDIR "/", *to = text_format("%s/%s", folder, file);
    size_t shared = 0;
    for (size_t i = 0; from[i] && from[i] == to[i]; i++)
        if (from[i] == '/')
            shared = i + 1;
    for (size_t i = shared; from[i]; i++)
        if (from[i] != '/' && from[i + 1] == '/')
            path = text_format("%s/..", path);
    return text_format("%s/%s", path, to + shared);
}

static const char *locate(const char *in_build_tree, const char *folder)
{
    const char *file = basename(in_build_tree);
    char found[PATH_MAX];
    if (realpath(text_format("%s/%s", own_folder(), in_build_tree), found) ||
        realpath(installed(folder, file), found) ||
        realpath(text_format("%s/%s", folder, file), found))
        return text_format("%s", found);
    return NULL;
}

const char *path_of_library(void)
{
    const char *path = locate(".libs/libbop.so", LIBDIR);
    if (!path)
        die(EXIT_FAILURE, "cannot find %s; reinstall bop", installed(LIBDIR, "libbop.so"));
    return path;
}

const char *path_of_harness(const char *name)
{
    return locate(text_format("benchmarks/%s", name), PKGLIBEXECDIR);
}

static bool is_executable(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

const char *path_of_program(const char *name)
{
    if (strchr(name, '/'))
        return is_executable(name) ? name : NULL;
    const char *search = getenv("PATH");
    for (char *rest = text_format("%s", search ? search : "/bin:/usr/bin"); rest;) {
        const char *folder = strsep(&rest, ":");
        const char *path = text_format("%s/%s", *folder ? folder : ".", name);
        if (is_executable(path))
            return path;
    }
    return NULL;
}
