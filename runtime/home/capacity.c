#include "capacity.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "bits.h"
#include "team.h"

/* The pipes that have been considered. The rest are left as they are. */
static struct known_pipe {
    ino_t inode;
    dev_t device;
    bool is_enlarged;
} pipes[64];
static size_t pipe_count;

static struct known_pipe identify(int fd)
{
    struct stat status = {0};
    OS(newfstatat, fd, "", &status, AT_EMPTY_PATH);
    return (struct known_pipe){status.st_ino, status.st_dev, false};
}

static bool are_one(struct known_pipe a, struct known_pipe b)
{
    return a.inode == b.inode && a.device == b.device;
}

static struct known_pipe *find(struct known_pipe pipe)
{
    for (size_t i = 0; i < pipe_count; i++)
        if (are_one(pipes[i], pipe))
            return &pipes[i];
    return NULL;
}

static bool has_write_end(struct known_pipe pipe)
{
    uint64_t open[MAX_FILES / 64];
    os_find_open_files(open);
    for (int fd = 0; fd < MAX_FILES; fd++)
        if (bits_test(open, (size_t)fd) && are_one(identify(fd), pipe) &&
            (OS(fcntl, fd, F_GETFL) & O_ACCMODE) != O_RDONLY)
            return true;
    return false;
}

long capacity_as_usual(void)
{
    return 16 * PAGE;
}

void capacity_enlarge(int fd)
{
    struct known_pipe pipe = identify(fd);
    if (find(pipe) || pipe_count == COUNT_OF(pipes))
        return;
    pipe.is_enlarged = OS(fcntl, fd, F_GETPIPE_SZ) == capacity_as_usual() && !team_has_siblings() &&
                       !has_write_end(pipe) && OS(fcntl, fd, F_SETPIPE_SZ, PIPE_WINDOW) > 0;
    pipes[pipe_count++] = pipe;
}

bool capacity_is_hidden(const uintptr_t *arguments)
{
    int command = (int)arguments[1];
    struct known_pipe *pipe = pipe_count && (command == F_GETPIPE_SZ || command == F_SETPIPE_SZ)
                                  ? find(identify((int)arguments[0]))
                                  : NULL;
    if (pipe && command == F_SETPIPE_SZ)
        pipe->is_enlarged = false;
    return pipe && pipe->is_enlarged;
}
