#include "inputs.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "bits.h"
#include "capacity.h"

/* The pipe that workers last asked about. New ones get a copy of it from the start. */
static int last_pipe = -1;

void inputs_note_offsets(int64_t offsets[MAX_FILES])
{
    for (size_t fd = 0; fd < MAX_FILES; fd++)
        offsets[fd] =
            schedule->files_read[fd / 64] >> fd % 64 & 1 ? OS(lseek, fd, 0, SEEK_CUR) : -1;
}

static bool is_pipe(int fd)
{
    struct stat status;
    return OS(newfstatat, fd, "", &status, AT_EMPTY_PATH) == 0 && S_ISFIFO(status.st_mode) &&
           (OS(fcntl, fd, F_GETFL) & O_ACCMODE) == O_RDONLY;
}

/* tee(2) copies a pipe's contents and takes nothing from it. */
static void copy_window(int fd)
{
    struct pipe_window *window = &schedule->pipe;
    int ends[2];
    if (!is_pipe(fd)) {
        window->refused_fd = fd + 1;
        last_pipe = -1;
        return;
    }
    last_pipe = fd;
    if (OS(pipe2, ends, O_CLOEXEC | O_NONBLOCK) < 0)
        return;
    capacity_enlarge(fd);
    OS(fcntl, ends[1], F_SETPIPE_SZ, PIPE_WINDOW);
    struct pollfd writers = {.fd = fd, .events = POLLIN};
    OS(ppoll, &writers, 1, &(struct timespec){0}, NULL);
    long size = OS(tee, fd, ends[1], PIPE_WINDOW, SPLICE_F_NONBLOCK);

    window->version++;
    size = size > 0 ? OS(read, ends[0], window->bytes, size) : 0;
    window->size = size > 0 ? (uint32_t)size : 0;
    window->is_all = writers.revents & POLLHUP && size < PIPE_WINDOW;
    window->fd = fd;
    window->instance = flow.instance;
    window->version++;
    OS(close, ends[0]);
    OS(close, ends[1]);
}

void inputs_start(void)
{
    if (last_pipe >= 0)
        copy_window(last_pipe);
}

bool inputs_serve(void)
{
    int wanted = schedule->pipe.wanted_fd;
    if (!wanted)
        return false;
    copy_window(wanted - 1);
    schedule->pipe.wanted_fd = 0;
    return true;
}
