#include "files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/uio.h>

#include "bits.h"
#include "chaos.h"
#include "layout.h"
#include "settings.h"
#include "track/access.h"
#include "track/pages.h"

enum { BUFFER_SIZE = 128 << 10, OUTPUT_BLOCK = 4096 };

static struct file_states files;
/* The worker's own descriptor for each of the program's, or 0. */
static int own[MAX_FILES];
/* Whether the worker opened it on a guess, which may yet be taken back. */
static bool is_guessed[MAX_FILES];
static char name[PATH_MAX];
static unsigned char buffer[BUFFER_SIZE];

static bool close_range_except(unsigned low, unsigned high)
{
    return (low == 0 || OS(close_range, 0, low - 1, 0) == 0) &&
           (high <= low + 1 || OS(close_range, low + 1, high - 1, 0) == 0) &&
           OS(close_range, high + 1, ~0U, 0) == 0;
}

bool files_start(void)
{
    int tasks = inheritance.task_file,
        watch = inheritance.watch_file < 0 ? tasks : inheritance.watch_file;
    uint64_t open[MAX_FILES / 64];
    os_find_open_files(open);
    for (int fd = 0; fd < MAX_FILES; fd++) {
        if (!bits_test(open, (size_t)fd) || fd == tasks || fd == watch)
            continue;
        long offset = OS(lseek, fd, 0, SEEK_CUR);
        files.of[fd] = offset < 0 ? (struct file_state){0, FILE_STREAM}
                                  : (struct file_state){offset, FILE_SEEKABLE};
        files.count = (unsigned)fd + 1;
    }
    return close_range_except((unsigned)min(tasks, watch), (unsigned)max(tasks, watch));
}

static size_t size_of(const struct file_states *states)
{
    return offsetof(struct file_states, of) + states->count * sizeof *states->of;
}

static void close_own(unsigned fd)
{
    if (own[fd])
        OS(close, own[fd]);
    own[fd] = 0;
    is_guessed[fd] = false;
}

void files_let_go(void)
{
    for (unsigned fd = 0; fd < files.count; fd++)
        close_own(fd);
}

void files_save(struct file_states *to)
{
    memcpy(to, &files, size_of(&files));
}

void files_restore(const struct file_states *from)
{
    for (unsigned fd = 0; fd < files.count; fd++)
        if (is_guessed[fd])
            close_own(fd);
    memset(&files, 0, size_of(&files));
    memcpy(&files, from, size_of(from));
}

void files_correct(const int64_t offsets[MAX_FILES])
{
    for (unsigned fd = 0; fd < files.count; fd++)
        if (files.of[fd].kind == FILE_SEEKABLE && offsets[fd] >= 0) {
            files.of[fd].offset = offsets[fd];
            close_own(fd); /* the number may stand for another file by now */
        }
}

static struct file_state *state_of(uintptr_t fd)
{
    return (unsigned)fd < files.count && files.of[(unsigned)fd].kind ? &files.of[(unsigned)fd]
                                                                     : NULL;
}

/* The worker's own descriptor for a file that the program may read, or 0. */
static int readable(uintptr_t argument)
{
    unsigned fd = (unsigned)argument;
    if (!state_of(fd) || files.of[fd].kind != FILE_SEEKABLE)
        return 0;
    if (!own[fd] && paths_translate((int)fd, 0, name, sizeof name)) {
        long opened = paths_open(name, 0);
        own[fd] = opened > 0 ? (int)opened : 0;
        schedule->files_read[fd / 64] |= UINT64_C(1) << fd % 64;
    }
    return own[fd];
}

bool files_deliver(uintptr_t to, const void *from, size_t size)
{
    unsigned char wrong = (unsigned char)chaos_state;
    return access_write_input(to, from, size) &&
           (!size || !chaos_one_in(16) || access_write(to + chaos_number() % size, &wrong, 1));
}

static enum guess guessed_if(bool condition)
{
    return condition ? GUESSED : NO_GUESS;
}

static enum guess guess_open(int directory, uintptr_t path, int flags, long *result)
{
    unsigned fd = 0;
    while (state_of(fd))
        fd++;
    if (fd == MAX_FILES || flags & O_PATH || !paths_translate(directory, path, name, sizeof name))
        return NO_GUESS;
    bool is_output = (flags & O_ACCMODE) == O_WRONLY || flags & (O_CREAT | O_TRUNC);
    long opened = is_output ? 0 : paths_open(name, flags);
    *result = opened < 0 ? opened : (long)fd;
    if (opened < 0)
        return GUESSED;
    close_own(fd);
    own[fd] = (int)opened;
    is_guessed[fd] = true;
    files.of[fd] = (struct file_state){0, opened ? FILE_SEEKABLE : FILE_OUTPUT};
    files.count = (unsigned)max(files.count, fd + 1);
    return GUESSED;
}

static enum guess read_at(int fd, uintptr_t to, size_t size, int64_t offset, long *result)
{
    for (*result = 0; (size_t)*result < size;) {
        size_t part = min(size - (size_t)*result, sizeof buffer - (to + (size_t)*result) % PAGE);
        long got = OS(pread64, fd, buffer, part, offset + *result);
        if (got < 0 || !files_deliver(to + (size_t)*result, buffer, (size_t)got))
            return NO_GUESS;
        *result += got;
        if ((size_t)got < part)
            break;
    }
    return GUESSED;
}

static enum guess guess_read(uintptr_t fd, uintptr_t to, size_t size, long *result)
{
    struct file_state *state = state_of(fd);
    enum guess guess =
        state && state->kind == FILE_STREAM
            ? pipe_read((int)fd, (uint64_t)state->offset, &files.pipe_reads, to, size, result)
        : readable(fd) ? read_at(readable(fd), to, size, state->offset, result)
                       : NO_GUESS;
    if (guess == GUESSED)
        state->offset += *result;
    return guess;
}

static enum guess guess_write(uintptr_t fd, size_t size, long *result)
{
    struct file_state *state = state_of(fd);
    if (state && state->kind != FILE_STREAM)
        state->offset += (int64_t)size;
    *result = (long)size;
    return GUESSED;
}

static enum guess guess_gathered_write(const uintptr_t *arguments, long *result)
{
    size_t size = 0;
    for (int i = 0; i < (int)arguments[2]; i++) {
        struct iovec part;
        if (!access_read(&part, arguments[1] + (size_t)i * sizeof part, sizeof part))
            return NO_GUESS;
        size += part.iov_len;
    }
    return guess_write(arguments[0], size, result);
}

static enum guess guess_seek(const uintptr_t *arguments, long *result)
{
    struct file_state *state = state_of(arguments[0]);
    int whence = (int)arguments[2];
    if (!state || state->kind == FILE_STREAM) {
        *result = state ? -ESPIPE : -EBADF;
        return GUESSED;
    }
    if (whence == SEEK_END && readable(arguments[0]))
        *result = OS(lseek, readable(arguments[0]), arguments[1], SEEK_END);
    else
        *result = (long)arguments[1] + (whence == SEEK_SET ? 0 : state->offset);
    state->offset = *result;
    return guessed_if(*result >= 0);
}

static enum guess guess_status(int directory, uintptr_t path, uintptr_t to, int flags, long *result)
{
    struct stat status = {.st_mode = S_IFREG, .st_blksize = OUTPUT_BLOCK};
    char first = '\0';
    if (path && !access_read(&first, path, 1))
        return NO_GUESS;
    const struct file_state *state = first ? NULL : state_of((uintptr_t)directory);
    if (state && is_guessed[directory])
        *result = own[directory] ? OS(newfstatat, own[directory], "", &status, AT_EMPTY_PATH) : 0;
    else if (paths_translate(directory, first ? path : 0, name, sizeof name))
        *result = OS(newfstatat, AT_FDCWD, name, &status, first ? flags : 0);
    else
        return NO_GUESS;
    return guessed_if(*result < 0 || files_deliver(to, &status, sizeof status));
}

static enum guess guess_extended_status(const uintptr_t *arguments, long *result)
{
    struct statx status;
    if (!paths_translate((int)arguments[0], arguments[1], name, sizeof name))
        return NO_GUESS;
    *result = OS(statx, AT_FDCWD, name, arguments[2], arguments[3], &status);
    return guessed_if(*result < 0 || files_deliver(arguments[4], &status, sizeof status));
}

static enum guess guess_access(int directory, uintptr_t path, uintptr_t mode, long *result)
{
    if (!paths_translate(directory, path, name, sizeof name))
        return NO_GUESS;
    *result = OS(faccessat, AT_FDCWD, name, mode);
    return GUESSED;
}

static enum guess guess_entries(const uintptr_t *arguments, long *result)
{
    int fd = readable(arguments[0]);
    size_t size = min((unsigned)arguments[2], sizeof buffer);
    if (!fd)
        return NO_GUESS;
    /* The kernel leaves the padding between entries as it was. */
    if (!access_read(buffer, arguments[1], size))
        return NO_GUESS;
    *result = OS(getdents64, fd, buffer, size);
    return guessed_if(*result >= 0 && files_deliver(arguments[1], buffer, (size_t)*result));
}

static enum guess guess_mapping(const uintptr_t *arguments, long *result)
{
    struct range area = plot_guesses(inheritance.lane);
    size_t size = round_up(arguments[1], PAGE);
    int protection = (int)arguments[2], flags = (int)arguments[3];
    bool is_anonymous = flags & MAP_ANONYMOUS, is_writable = protection & PROT_WRITE;
    int fd = is_anonymous ? -1 : readable(arguments[4]);
    uintptr_t start = map_first_free(area) + PAGE;
    if (arguments[0] || !fd || !size || size > excess(area.end, start) ||
        (protection & ~PROT_WRITE) != PROT_READ || (flags & MAP_SHARED && is_writable) ||
        flags & ~(MAP_SHARED | MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_POPULATE))
        return NO_GUESS;
    *result = OS(mmap, start, size, PROT_NONE,
                 MAP_PRIVATE | MAP_FIXED_NOREPLACE | (flags & MAP_ANONYMOUS), fd, arguments[5]);
    if ((uintptr_t)*result != start)
        return NO_GUESS;
    map_add((struct mapping){{start, start + size},
                             is_anonymous ? MAPPING_PLAIN : MAPPING_FILE,
                             is_writable,
                             .is_anonymous = is_anonymous});
    return GUESSED;
}

static enum guess guess_unmapping(const uintptr_t *arguments)
{
    struct range range = {arguments[0], arguments[0] + round_up(arguments[1], PAGE)};
    if (!range_holds(plot_guesses((range.start - PLOTS_BASE) / PLOT_SIZE % MAX_WORKERS),
                     range.start) ||
        !map_forbid(range))
        return NO_GUESS;
    pages_forget(range);
    return GUESSED;
}

enum guess files_guess(long number, const uintptr_t *arguments, long *result)
{
    const uintptr_t first = arguments[0], second = arguments[1], third = arguments[2];
    switch (number) {
#if ARCH_HAS_OLD_CALLS
    case SYS_open:
        return guess_open(AT_FDCWD, first, (int)second, result);
    case SYS_creat:
        return guess_open(AT_FDCWD, first, O_WRONLY, result);
    case SYS_stat:
    case SYS_lstat:
        return guess_status(AT_FDCWD, first, second, number == SYS_lstat ? AT_SYMLINK_NOFOLLOW : 0,
                            result);
    case SYS_access:
        return guess_access(AT_FDCWD, first, second, result);
#endif
    case SYS_openat:
        return guess_open((int)first, second, (int)third, result);
    case SYS_close:
        if (state_of(first)) {
            close_own((unsigned)first);
            state_of(first)->kind = FILE_CLOSED;
        }
        return GUESSED;
    case SYS_read:
        return guess_read(first, second, third, result);
    case SYS_pread64:
        return readable(first)
                   ? read_at(readable(first), second, third, (int64_t)arguments[3], result)
                   : NO_GUESS;
    case SYS_write:
        return guess_write(first, third, result);
    case SYS_pwrite64:
        *result = (long)third;
        return GUESSED;
    case SYS_writev:
        return guess_gathered_write(arguments, result);
    case SYS_lseek:
        return guess_seek(arguments, result);
    case SYS_fstat:
        return guess_status((int)first, 0, second, 0, result);
    case SYS_newfstatat:
        return guess_status((int)first, second, third, (int)arguments[3], result);
    case SYS_statx:
        return guess_extended_status(arguments, result);
    case SYS_faccessat:
        return guess_access((int)first, second, third, result);
    case SYS_getdents64:
        return guess_entries(arguments, result);
    case SYS_ioctl:
        *result = -ENOTTY;
        return guessed_if((unsigned)second == TCGETS);
    case SYS_mmap:
        return guess_mapping(arguments, result);
    case SYS_munmap:
        return guess_unmapping(arguments);
    default:
        return NO_GUESS;
    }
}
