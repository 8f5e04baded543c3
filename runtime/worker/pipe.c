/*
 * pipe.c - reads ahead in a pipe, from copies that home makes without consuming it.
 *
 * Home cannot tell how much the program has read, only at which marker it made
 * a copy. The worker places the copy by how much it had read at that marker.
 */
#include <string.h>

#include "files.h"

enum { KEPT_BYTES = 8 * PIPE_WINDOW, KEPT_READS = 4096 };

/* Only one pipe is followed. Its bytes in `known` are in `bytes`, which wraps around. */
static int followed = -1;
static unsigned char *bytes;
static struct range known;
static bool has_all;
static uint32_t version;
static struct past_read {
    uint64_t instance, offset;
} reads[KEPT_READS];

static uint64_t offset_at(uint64_t instance, uint64_t read_count, uint64_t now)
{
    for (uint64_t n = read_count; n-- && read_count - n < KEPT_READS;) {
        if (reads[n % KEPT_READS].instance < instance)
            break;
        now = reads[n % KEPT_READS].offset;
    }
    return now;
}

static void take_window(uint64_t read_count, uint64_t offset)
{
    const struct pipe_window *window = &schedule->pipe;
    uint32_t current = window->version;
    if (current == version || current % 2 || window->fd != followed ||
        window->instance > flow.instance)
        return;
    uint64_t start = offset_at(window->instance, read_count, offset);
    uint64_t end = start + min(window->size, PIPE_WINDOW);
    if (start > known.end)
        known = (struct range){start, start};
    for (uint64_t at = known.end, part; at < end; at += part) {
        part = min(end - at, KEPT_BYTES - at % KEPT_BYTES);
        memcpy(bytes + at % KEPT_BYTES, window->bytes + (at - start), part);
    }
    bool is_all = window->is_all;
    atomic_thread_fence(memory_order_acquire);
    if (window->version != current)
        return;
    version = current;
    has_all = is_all;
    known.end = max(known.end, end);
    known.start = max(known.start, excess(known.end, KEPT_BYTES));
}

enum guess pipe_read(int fd, uint64_t offset, uint64_t *read_count, uintptr_t buffer, size_t size,
                     long *result)
{
    struct pipe_window *window = &schedule->pipe;
    if (followed < 0) {
        followed = fd;
        bytes = private_reserve(KEPT_BYTES);
    }
    if (fd != followed || window->refused_fd == fd + 1)
        return NO_GUESS;
    take_window(*read_count, offset);
    size = min(size, PIPE_WINDOW);
    /* Asks for more while there is still some left. */
    if (!has_all && known.end < offset + size + PIPE_WINDOW / 2 && !window->wanted_fd) {
        window->wanted_fd = fd + 1;
        claim_ask_home();
    }
    if (offset < known.start || (known.end < offset + size && !has_all))
        return schedule->position > flow.instance ? NO_GUESS : MUST_WAIT;

    size = min(size, excess(known.end, offset));
    size_t part = min(size, KEPT_BYTES - offset % KEPT_BYTES);
    reads[(*read_count)++ % KEPT_READS] = (struct past_read){flow.instance, offset};
    *result = (long)size;
    return files_deliver(buffer, bytes + offset % KEPT_BYTES, part) &&
                   files_deliver(buffer + part, bytes, size - part)
               ? GUESSED
               : NO_GUESS;
}
