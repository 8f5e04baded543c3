/*
 * pages.h - the state of each page of the program's memory in a worker.
 *
 * Invariant: before program code can read a byte, that byte is due to be
 * reported as read, or has been written in this segment, or is fresh. Before it
 * can write one, the page has a snapshot from which the write is reported. A
 * spare read costs a failed segment; a missing one gives a wrong answer.
 */
#ifndef BOP_TRACK_PAGES_H
#define BOP_TRACK_PAGES_H

#include "lease.h"
#include "map.h"

enum page_state {
    PAGE_CLOSED,
    PAGE_READABLE, /* all of it counts as read */
    PAGE_WRITABLE, /* its snapshot tells which bytes count as read */
    PAGE_SHARED,   /* protected, with its contents in an alias that stubs use */
    PAGE_FRESH,    /* dead stack or free heap at the segment's start: not tracked */
};

/* A page as it was at the segment's start. */
struct snapshot {
    unsigned char bytes[PAGE];
    uint64_t read[PAGE / 64];
    /* How a shared page is being used. */
    uint16_t next_read, streak;
    uint32_t samples, next_look, written, masked;
    /* Half a vector that counts as read unless it proves to have been replaced unused. */
    uint16_t doubted_at;
    const struct instruction *doubted_load;
    struct snapshot *next_spare;
};

struct page {
    uint8_t state;
    bool is_listed;   /* among those that a segment's end must look at */
    bool is_copied;   /* it no longer follows its file */
    bool is_dirty;    /* it has been counted in the worker's footprint */
    bool is_in_lore;  /* it has differed from home's */
    bool is_hot;      /* stubs have been seen to cost much on it */
    bool is_stable;   /* it was hot, and only read */
    bool is_guessed;  /* a guessed call has changed it, so home's real one will too */
    bool is_streamed; /* it was opened because the page before was used to its end */
    bool holds_input; /* a file has been read into it, which a scout gets right */
    bool is_scouted;  /* its last change was a scout's */
    bool marks_phase;
    bool is_scratch; /* this task has overwritten its suspects */
    bool was_shared; /* and is again when the segment ends */
    uint8_t first_reads;
    uint32_t shared_in, changed_in, handed_in; /* tasks */
    uint32_t written_at_release; /* bytes, the last time that it was opened for being hot */
    struct lease lease;
    uint32_t reported_in, reported_at; /* an unchanged copy that is already in the task */
    struct snapshot *snapshot;         /* if writable, or shared and touched in this segment */
    const uint64_t *suspects;
};

/* Whether this worker has changed it lately. */
static inline bool page_is_changing(const struct page *page)
{
    return page->changed_in && page->changed_in + 4 > pages_task;
}

/* Whether it has been shared since before the last task. */
static inline bool page_is_recurring(const struct page *page)
{
    return page->shared_in + 2 <= pages_task;
}

/* Whether it holds only blocks that this task has allocated and sent to home. */
static inline bool page_is_own(const struct page *page)
{
    return page->handed_in == pages_task && !page->is_guessed && !page->suspects;
}

bool pages_start(void);
/* `address` must be in a mapping. */
struct page *page_at(uintptr_t address);
/* Where a shared page keeps the byte at `address`. */
unsigned char *page_alias(uintptr_t address);
bool page_is_shared(uintptr_t address);
/* The addresses whose aliases lie at the same distance as that of `address`. */
struct range pages_contiguous_with(uintptr_t address);
/* Some of the pages around `address` that are not shared. */
struct range pages_unshared_around(uintptr_t address);

/* These take whole pages. The first two open ones that are closed, or open only for reading. */
void pages_open_to_read(struct range range);
/* `overwritten` if the caller will fill them before the program runs again. */
void pages_open_to_write(struct range range, bool overwritten);
/* A page that is open on the kernel's word may have been read already, and so counts as read. */
void page_track_by_value(uintptr_t address);
void page_share(uintptr_t address);
/*
 * Gives concealed code an alias from which stubs read it unasked, or returns false. The page then
 * passes for shared, but has no state: code is not tracked.
 */
bool page_mirror_code(uintptr_t address);
/* Starts tracking a shared page's bytes for this segment. */
void page_activate(uintptr_t address);
/* Stops that again, once they have been reported. */
void page_deactivate(uintptr_t address);
/* Opens a shared page until the segment ends. Bytes not yet written then count as read. */
void page_release(uintptr_t address);
/* Opens pages whose contents no longer matter, or closes such pages with what they now hold. */
void pages_make_fresh(struct range range);
void pages_retire(struct range range);
/* Reports fresh pages as written. They must be retired before the program runs again. */
void pages_hand_over(struct range range);
/* Forgets pages that are being unmapped. */
void pages_forget(struct range range);

/* Between segments: sets bytes without tracking them. They lie within one page. */
void pages_poke(uintptr_t address, const void *bytes, size_t size);
void pages_poke_copies(const struct page_copy *copies, size_t count);
/* Reads without tracking, for a guess. */
void pages_peek(void *to, uintptr_t address, size_t size);

/* The pages that are open or active. */
size_t pages_in_use(void);
uintptr_t pages_listed(size_t index);
/* Closes an open page that has been settled. It takes effect with `pages_tidy`. */
void page_close(uintptr_t address);
/* Drops from that list the pages that are no longer open. */
void pages_tidy(void);

#endif
