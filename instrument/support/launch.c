/*
 * launch.c - starts a program with the library preloaded.
 */
#include "launch.h"
#include "paths.h"
#include "text.h"

#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#define PRELOAD_SEPARATORS ": "

extern const ElfW(Ehdr) __ehdr_start; /* this executable's own header, from the linker */

static bool is_listed(const char *list, const char *entry)
{
    for (char *rest = text_format("%s", list); rest;)
        if (strcmp(strsep(&rest, PRELOAD_SEPARATORS), entry) == 0)
            return true;
    return false;
}

enum position { FIRST, LAST };

static void add_entry(const char *variable, const char *entry, enum position position)
{
    const char *list = getenv(variable);
    if (!list || !*list)
        setenv(variable, entry, true);
    else if (!is_listed(list, entry))
        setenv(variable,
               position == FIRST ? text_format("%s:%s", entry, list)
                                 : text_format("%s:%s", list, entry),
               true);
}

void launch_preload(void)
{
    const char *library = path_of_library();
    if (strchr(library, ':'))
        die(EXIT_FAILURE, "cannot preload %s: the dynamic linker splits paths at colons", library);
    /* LD_PRELOAD has no way to quote a space, but LD_LIBRARY_PATH needs none; see ld.so(8). */
    if (strchr(library, ' ')) {
        const char *name = basename(library);
        add_entry("LD_LIBRARY_PATH", text_format("%.*s", (int)(name - library - 1), library), LAST);
        library = name;
    }
    /* Behind a preloaded allocator, the library would not see a worker's calls of malloc. */
    add_entry("LD_PRELOAD", library, FIRST);

    /* AddressSanitizer refuses to start behind a preloaded library unless told otherwise. */
    add_entry("ASAN_OPTIONS", "verify_asan_link_order=0", LAST);
}

static bool has_interpreter(int fd, const ElfW(Ehdr) * header)
{
    for (size_t i = 0; i < header->e_phnum; i++) {
        ElfW(Phdr) segment;
        off_t offset = header->e_phoff + i * header->e_phentsize;
        if (pread(fd, &segment, sizeof segment, offset) != sizeof segment ||
            segment.p_type == PT_INTERP)
            return true;
    }
    return false;
}

/* Scripts and unreadable files get the benefit of the doubt. */
static const char *find_format_obstacle(const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return NULL;
    const char *obstacle = NULL;
    ElfW(Ehdr) header;
    if (read(fd, &header, sizeof header) == sizeof header &&
        memcmp(header.e_ident, ELFMAG, SELFMAG) == 0) {
        if (header.e_ident[EI_CLASS] != __ehdr_start.e_ident[EI_CLASS] ||
            header.e_machine != __ehdr_start.e_machine)
            obstacle = "it is built for another kind of processor";
        else if (!has_interpreter(fd, &header))
            obstacle = "it is statically linked, so LD_PRELOAD has no effect; "
                       "relink it without -static";
    }
    close(fd);
    return obstacle;
}

static const char *find_privilege_obstacle(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return NULL;
    if ((status.st_mode & S_ISUID) && status.st_uid != getuid())
        return "it is setuid, so LD_PRELOAD is ignored";
    if ((status.st_mode & S_ISGID) && (status.st_mode & S_IXGRP) && status.st_gid != getgid())
        return "it is setgid, so LD_PRELOAD is ignored";
    if (getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0)
        return "it has file capabilities, so LD_PRELOAD is ignored";
    return NULL;
}

const char *launch_obstacle(const char *program)
{
    const char *path = path_of_program(program);
    if (!path)
        return NULL;
#ifdef BOP_NO_BACKEND
    return "bop speculates only on Linux with glibc, on x86-64 and AArch64";
#endif
#ifdef __aarch64__
    if (sysconf(_SC_PAGESIZE) != BOP_PAGE_SIZE)
        return text_format("bop was built for another page size; configure it --with-page-size=%ld",
                           sysconf(_SC_PAGESIZE));
#endif
    const char *obstacle = find_format_obstacle(path);
    return obstacle ? obstacle : find_privilege_obstacle(path);
}

void launch_check(const char *program)
{
    const char *obstacle = launch_obstacle(program);
    if (obstacle)
        complain("%s will run sequentially: %s", program, obstacle);
}

void launch_pipe(int ends[2])
{
    if (pipe2(ends, O_CLOEXEC) != 0)
        die(EXIT_FAILURE, "cannot create a pipe: %s", strerror(errno));
}

pid_t launch_child(const char *const *argv, void (*set_up)(const void *), const void *argument)
{
    int report[2], error;
    launch_pipe(report);
    fflush(NULL);
    pid_t pid = fork();
    if (pid < 0)
        die(EXIT_FAILURE, "cannot start a process: %s", strerror(errno));
    if (pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        set_up(argument);
        execvp(argv[0], (char *const *)argv);
        error = errno;
        (void)!write(report[1], &error, sizeof error);
        _exit(EXIT_FAILURE);
    }
    close(report[1]);
    if (read(report[0], &error, sizeof error) == sizeof error)
        launch_fail(argv[0], error);
    close(report[0]);
    return pid;
}

void launch_fail(const char *program, int error)
{
    if (error == ENOENT && path_of_program(program))
        die(EXIT_CANNOT_RUN, "cannot run %s: its interpreter is missing", program);
    if (error == ENOENT && !strchr(program, '/') && *program &&
        path_of_program(text_format("./%s", program)))
        die(EXIT_NOT_FOUND, "cannot run %s: it is not in PATH; try ./%s", program, program);
    die(error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN, "cannot run %s: %s", program,
        strerror(error));
}
