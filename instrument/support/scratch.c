/*
 * scratch.c - temporary files, removed when the command ends or is interrupted.
 */
#include "scratch.h"
#include "text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

static char *folder;
static pid_t owner;

/* Runs in a signal handler too, where readdir may not. */
static void remove_folder(void)
{
    if (getpid() != owner)
        return;
    int fd = open(folder, O_RDONLY | O_DIRECTORY);
    _Alignas(struct dirent64) char entries[4096];
    ssize_t size;
    while (fd >= 0 && (size = getdents64(fd, entries, sizeof entries)) > 0) {
        for (ssize_t at = 0; at < size;) {
            const struct dirent64 *entry = (const struct dirent64 *)(entries + at);
            unlinkat(fd, entry->d_name, 0);
            at += entry->d_reclen;
        }
    }
    rmdir(folder);
}

static void remove_and_die(int number)
{
    remove_folder();
    raise(number);
}

static void create_folder(void)
{
    const char *parent = getenv("TMPDIR");
    if (!parent || !*parent)
        parent = "/tmp";
    char *absolute = realpath(parent, NULL);
    if (!absolute || !(folder = mkdtemp(text_format("%s/bop-XXXXXX", absolute))))
        die(EXIT_FAILURE, "cannot create a folder in %s: %s; set TMPDIR", parent, strerror(errno));
    free(absolute);
    owner = getpid();
    atexit(remove_folder);

    static const int fatal[] = {SIGHUP, SIGINT, SIGPIPE, SIGTERM};
    struct sigaction action = {.sa_handler = remove_and_die, .sa_flags = SA_RESETHAND}, before;
    for (size_t i = 0; i < COUNT_OF(fatal); i++)
        if (sigaction(fatal[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(fatal[i], &action, NULL);
}

const char *scratch_path(const char *name)
{
    if (!folder)
        create_folder();
    return text_format("%s/%s", folder, name);
}

FILE *scratch_create(const char *path)
{
    FILE *file = fopen(path, "we");
    if (!file)
        die(EXIT_FAILURE, "cannot create %s: %s", path, strerror(errno));
    return file;
}

void scratch_close(FILE *file, const char *path)
{
    bool failed = ferror(file);
    if (fclose(file) != 0 || failed)
        die(EXIT_FAILURE, "cannot write %s: %s", path, strerror(errno));
}
