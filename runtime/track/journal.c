#include "journal.h"

#include <string.h>

#include "private.h"

enum { CHUNK_SIZE = 64 << 10, MAX_CHUNKS = 1 << 14 };

/* Follows the bytes that it describes, so that a chunk can be read backwards. */
struct note {
    uintptr_t address;
    size_t size;
};

struct chunk {
    struct chunk *next_spare;
    size_t used;
    unsigned char bytes[CHUNK_SIZE];
};

/* Chunks are numbered; those from `first` to `last` are in use. */
static struct chunk *chunks[MAX_CHUNKS], *spare;
static uint64_t first = 1, last;

static struct chunk *add_chunk(void)
{
    if (++last - first == MAX_CHUNKS)
        worker_give_up();
    struct chunk *chunk = spare;
    if (chunk) {
        spare = chunk->next_spare;
    } else {
        chunk = private_allocate(sizeof *chunk);
        private_footprint += sizeof *chunk;
    }
    chunk->used = 0;
    return chunks[last % MAX_CHUNKS] = chunk;
}

static struct chunk *current(void)
{
    return last < first ? add_chunk() : chunks[last % MAX_CHUNKS];
}

static void release(uint64_t number)
{
    struct chunk *chunk = chunks[number % MAX_CHUNKS];
    chunk->next_spare = spare;
    spare = chunk;
}

void journal_note(uintptr_t address, const void *old, size_t size)
{
    size_t room = round_up(size, sizeof(size_t));
    struct chunk *chunk = current();
    if (chunk->used + room + sizeof(struct note) >= CHUNK_SIZE)
        chunk = add_chunk();
    memcpy(chunk->bytes + chunk->used, old, size);
    *(struct note *)(chunk->bytes + chunk->used + room) = (struct note){address, size};
    chunk->used += room + sizeof(struct note);
}

journal_mark journal_now(void)
{
    size_t used = current()->used;
    return last * CHUNK_SIZE + used;
}

void journal_undo(journal_mark mark, void (*restore)(uintptr_t, const void *, size_t))
{
    while (journal_now() > mark) {
        struct chunk *chunk = current();
        if (!chunk->used) {
            release(last--);
            continue;
        }
        const struct note *note = (const struct note *)(chunk->bytes + chunk->used) - 1;
        chunk->used -= sizeof *note + round_up(note->size, sizeof(size_t));
        restore(note->address, chunk->bytes + chunk->used, note->size);
    }
}

void journal_forget_before(journal_mark mark)
{
    while (first < mark / CHUNK_SIZE)
        release(first++);
}
