/*
 * pages.c - moves pages from one state to another.
 */
#include "pages.h"

#include <string.h>
#include <sys/mman.h>

#include "bits.h"
#include "bytes.h"
#include "events.h"
#include "journal.h"
#include "private.h"
#include "report.h"
#include "unwritten.h"

/* Each chunk of the address space in use gets a slot for its aliases, marks and page states. */
#define CHUNK_SIZE (64 * MIB)
#define SLOT_SIZE (512 * MIB)
#define STATES_OFFSET (384 * MIB)

enum {
    POPULATE_WRITE = 23, /* madvise, from Linux 5.14 */
    MAX_LISTED = 1 << 20,
    LONGEST_SEARCH = 128, /* pages */
    MANY_SCOUTED = 4,
    HIGHEST_LEASE = 4,
    FIRST_STABLE_LEASE = 16,
    COPY_COST_NS = 2000
};

uint32_t pages_task = 1;

static unsigned char **slots;
static uintptr_t *alias_table, *listed;
static size_t listed_count, scouted_pages;
static struct snapshot *spare_snapshots;

void lease_renew(struct lease *lease)
{
    /* Opened again within a task, it stays open to that task's end. */
    lease->is_repeated = lease->last_task >= pages_task;
    if (lease->is_repeated)
        return;
    bool wanted_again = lease->last_task && lease->last_task + 2 >= pages_task;
    lease->level = wanted_again ? (uint8_t)min(lease->level + 1, HIGHEST_LEASE) : 0;
    lease->last_task = pages_task + (1U << 2 * lease->level) - 1;
}

bool pages_start(void)
{
    slots = private_reserve(ADDRESS_LIMIT / CHUNK_SIZE * sizeof *slots);
    listed = private_reserve(MAX_LISTED * sizeof *listed);
    char *table = private_reserve(ALIAS_TABLE_PREFIX + ALIAS_TABLE_SIZE);
    alias_table = (uintptr_t *)(table + ALIAS_TABLE_PREFIX);
    unwritten_start();
    return code_start(alias_table, inheritance.windows, inheritance.window_count, private_allocate);
}

static unsigned char *slot_of(uintptr_t address)
{
    unsigned char **slot = &slots[address / CHUNK_SIZE];
    return *slot ? *slot : (*slot = private_reserve(SLOT_SIZE));
}

struct page *page_at(uintptr_t address)
{
    return (struct page *)(slot_of(address) + STATES_OFFSET) + address % CHUNK_SIZE / PAGE;
}

unsigned char *page_alias(uintptr_t address)
{
    return slot_of(address) + address % CHUNK_SIZE;
}

bool page_is_shared(uintptr_t address)
{
    return address < ADDRESS_LIMIT && alias_table[address / PAGE];
}

struct range pages_contiguous_with(uintptr_t address)
{
    return (struct range){round_down(address, CHUNK_SIZE),
                          round_down(address, CHUNK_SIZE) + CHUNK_SIZE};
}

struct range pages_unshared_around(uintptr_t address)
{
    struct range range = {round_down(address, PAGE), round_down(address, PAGE)};
    for (size_t i = 0; i < LONGEST_SEARCH && range.start && !page_is_shared(range.start - PAGE);
         i++)
        range.start -= PAGE;
    for (size_t i = 0; i < LONGEST_SEARCH && !page_is_shared(range.end); i++)
        range.end += PAGE;
    return range;
}

static void set_state(uintptr_t address, struct page *page, enum page_state state)
{
    if ((page->state == PAGE_SHARED) != (state == PAGE_SHARED))
        alias_table[address / PAGE] =
            state == PAGE_SHARED ? (uintptr_t)page_alias(address) - address : 0;
    /* Nothing can change a page between these states. */
    if (!(page->state == PAGE_FRESH && state == PAGE_CLOSED) &&
        !(page->state == PAGE_CLOSED && state == PAGE_READABLE))
        page->reported_in = 0;
    page->state = (uint8_t)state;
}

static void list(uintptr_t address, struct page *page)
{
    if (page->is_listed)
        return;
    if (listed_count == MAX_LISTED || private_footprint > inheritance.memory_limit) {
        EVENT(EVENT_STOP, STOP_TOO_LARGE);
        worker_give_up();
    }
    listed[listed_count++] = address;
    page->is_listed = true;
}

static void count_dirty(struct page *page)
{
    if (!page->is_dirty) {
        private_footprint += PAGE;
        private_overhead_ns += COPY_COST_NS;
    }
    page->is_dirty = true;
}

static void take_snapshot(uintptr_t address, struct page *page, const void *contents, bool is_read)
{
    struct snapshot *snapshot = spare_snapshots;
    if (snapshot)
        spare_snapshots = snapshot->next_spare;
    else
        snapshot = private_allocate(sizeof *snapshot);
    memcpy(snapshot->bytes, contents, PAGE);
    memset(snapshot->read, is_read ? 0xff : 0, sizeof snapshot->read);
    snapshot->next_read = snapshot->streak = 0;
    snapshot->samples = snapshot->next_look = snapshot->written = snapshot->masked = 0;
    snapshot->doubted_load = NULL;
    page->snapshot = snapshot;
    list(address, page);
}

static void drop_snapshot(struct page *page)
{
    if (!page->snapshot)
        return;
    page->snapshot->next_spare = spare_snapshots;
    spare_snapshots = page->snapshot;
    page->snapshot = NULL;
}

/* A page that follows a file could change between a read and the report of it. */
static void detach_from_file(uintptr_t address, struct page *page)
{
    static unsigned char contents[PAGE];
    memcpy(contents, (const void *)address, PAGE);
    if (OS(mmap, address, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1,
           0) < 0)
        worker_give_up();
    memcpy((void *)address, contents, PAGE);
    page->is_copied = true;
    count_dirty(page);
}

/* Gives the runtime access to pages of one mapping that are to be tracked by value. */
static void expose(struct range range, int protection)
{
    if (map_find(range.start)->kind == MAPPING_FILE)
        for (uintptr_t at = range.start; at < range.end; at += PAGE)
            if (!page_at(at)->is_copied) {
                map_protect(at, PAGE, PROT_READ);
                detach_from_file(at, page_at(at));
            }
    map_protect(range.start, range.end - range.start, protection);
}

/* A page that is open on the kernel's word may have been read already. */
static void track_by_value(uintptr_t address, struct page *page)
{
    if (page->state == PAGE_CLOSED && unwritten_exclude((struct range){address, address + PAGE})) {
        set_state(address, page, PAGE_READABLE);
        page->lease = (struct lease){.last_task = pages_task};
        list(address, page);
    }
}

void pages_open_to_read(struct range range)
{
    expose(range, PROT_READ);
    scouted_pages += report_is_open() ? 0 : (range.end - range.start) / PAGE;
    for (uintptr_t at = range.start; at < range.end; at += PAGE) {
        struct page *page = page_at(at);
        track_by_value(at, page);
        /* What a scout streams through is cheap to open again, and often others' results. */
        if (report_is_open() || range.end - range.start == PAGE)
            lease_renew(&page->lease);
        else
            page->lease = (struct lease){0};
        set_state(at, page, PAGE_READABLE);
        list(at, page);
    }
}

void pages_open_to_write(struct range range, bool overwritten)
{
    expose(range, PROT_READ | PROT_WRITE);
    /* One call is cheaper than a fault for each page that is still home's. */
    if (range.end - range.start > PAGE && !page_at(range.start)->is_dirty)
        OS(madvise, range.start, range.end - range.start, POPULATE_WRITE);
    for (uintptr_t at = range.start; at < range.end; at += PAGE) {
        struct page *page = page_at(at);
        track_by_value(at, page);
        /* What an instance overwrites is likely to be different in home. */
        if (overwritten && report_is_open())
            page->lease = (struct lease){0};
        else if (page->state == PAGE_CLOSED)
            lease_renew(&page->lease);
        count_dirty(page);
        take_snapshot(at, page, (const void *)at, page->state == PAGE_READABLE || !overwritten);
        set_state(at, page, PAGE_WRITABLE);
    }
}

void page_share(uintptr_t address)
{
    struct page *page = page_at(address);
    track_by_value(address, page);
    enum page_state was = page->state;
    if (was == PAGE_SHARED)
        return;
    if (was == PAGE_CLOSED)
        expose((struct range){address, address + PAGE}, PROT_READ);
    memcpy(page_alias(address), (const void *)address, PAGE);
    map_protect(address, PAGE, PROT_NONE);
    if (!page->was_shared) {
        private_footprint += 3 * PAGE;
        page->shared_in = pages_task;
    }
    page->was_shared = true;
    set_state(address, page, PAGE_SHARED);
    code_forget(); /* or stubs would go on faulting here */
    if (was == PAGE_READABLE)
        take_snapshot(address, page, page_alias(address), true);
    if (was != PAGE_CLOSED)
        bytes_begin(address, true, was == PAGE_WRITABLE);
}

void page_activate(uintptr_t address)
{
    struct page *page = page_at(address);
    if (page->snapshot)
        return;
    take_snapshot(address, page, page_alias(address), false);
    /* Outside a segment only writes matter, since they may have to be undone. */
    bytes_begin(address, !report_is_open(), false);
}

void page_release(uintptr_t address)
{
    struct page *page = page_at(address);
    page_activate(address);
    bytes_count_rest_as_read(address);
    /* Once home has adopted this, it has the same scratch data as the rest of the task. */
    page->is_scratch =
        report_is_open() && bytes_were_overwritten(address) && !range_holds(flow_stack, address);
    if (page->is_scratch)
        page->lease = (struct lease){.last_task = pages_task, .is_repeated = true};
    bytes_end(address);
    map_protect(address, PAGE, PROT_READ | PROT_WRITE);
    memcpy((void *)address, page_alias(address), PAGE);
    count_dirty(page);
    set_state(address, page, PAGE_WRITABLE);
}

static void reset(struct range range, enum page_state state)
{
    unwritten_exclude(range);
    for (uintptr_t at = range.start; at < range.end; at += PAGE) {
        struct page *page = page_at(at);
        if (page->state == PAGE_SHARED && page->snapshot)
            bytes_end(at);
        drop_snapshot(page);
        set_state(at, page, state);
        page->was_shared = page->is_hot = page->is_guessed = false;
        page->lease = (struct lease){0};
    }
}

void pages_make_fresh(struct range range)
{
    reset(range, PAGE_FRESH);
    map_protect(range.start, range.end - range.start, PROT_READ | PROT_WRITE);
}

void pages_retire(struct range range)
{
    reset(range, PAGE_CLOSED);
    map_protect(range.start, range.end - range.start, PROT_NONE);
}

void pages_hand_over(struct range range)
{
    uint32_t offset = report_add(RECORD_WRITE, 0, range.start, (const void *)range.start,
                                 range.end - range.start);
    for (uintptr_t at = range.start; offset && at < range.end; at += PAGE) {
        struct page *page = page_at(at);
        page->handed_in = pages_task;
        page->reported_in = report_version;
        page->reported_at = offset + (uint32_t)(at - range.start);
    }
}

void pages_forget(struct range range)
{
    reset(range, PAGE_CLOSED);
}

static int protection_of(uintptr_t address, const struct page *page)
{
    return page->state == PAGE_READABLE || unwritten_is_open(address) ? PROT_READ : PROT_NONE;
}

void pages_poke(uintptr_t address, const void *bytes, size_t size)
{
    const struct mapping *mapping = map_find(address);
    if (!mapping || mapping->kind == MAPPING_TRUSTED || mapping->kind == MAPPING_FORBIDDEN ||
        (mapping->kind == MAPPING_PLAIN && !mapping->is_writable))
        return;
    uintptr_t start = round_down(address, PAGE);
    struct page *page = page_at(address);
    track_by_value(start, page);
    page->reported_in = 0;
    page->is_scouted &= size < PAGE;
    if (page->snapshot)
        memcpy(page->snapshot->bytes + address % PAGE, bytes, size);
    if (page->state == PAGE_SHARED) {
        memcpy(page_alias(address), bytes, size);
        return;
    }
    bool is_protected = page->state == PAGE_CLOSED || page->state == PAGE_READABLE;
    if (is_protected)
        expose((struct range){start, start + PAGE}, PROT_READ | PROT_WRITE);
    memcpy((void *)address, bytes, size);
    if (is_protected)
        map_protect(start, PAGE, protection_of(start, page));
}

void pages_poke_copies(const struct page_copy *copies, size_t count)
{
    for (size_t i = 0; i < count; i++)
        pages_poke(round_down(copies[i].address, PAGE), copies[i].bytes, PAGE);
}

void pages_peek(void *to, uintptr_t address, size_t size)
{
    uintptr_t start = round_down(address, PAGE);
    const struct page *page = page_at(address);
    bool is_closed = page->state == PAGE_CLOSED && !unwritten_is_open(start);
    if (is_closed)
        map_protect(start, PAGE, PROT_READ);
    memcpy(to, page->state == PAGE_SHARED ? page_alias(address) : (const void *)address, size);
    if (is_closed)
        map_protect(start, PAGE, PROT_NONE);
}

/* Pages are closed in runs. */
static struct range closing;

static void flush_closing(void)
{
    if (closing.end)
        map_protect(closing.start, closing.end - closing.start, PROT_NONE);
    closing = (struct range){0, 0};
}

static void close_page(uintptr_t address, struct page *page)
{
    drop_snapshot(page);
    if (page->was_shared)
        memcpy(page_alias(address), (const void *)address, PAGE);
    if (address != closing.end && address + PAGE != closing.start)
        flush_closing();
    closing = (struct range){closing.end ? min(closing.start, address) : address,
                             max(closing.end, address + PAGE)};
    set_state(address, page, page->was_shared ? PAGE_SHARED : PAGE_CLOSED);
    page->is_streamed = page->is_scratch = false;
}

/* An unchanged page is copied into a task only once. */
static void report_whole(uintptr_t address, struct page *page, const void *contents, unsigned flags)
{
    if (!report_is_open())
        return;
    if (page->reported_in == report_version) {
        report_word(RECORD_READ_AGAIN, flags, address, page->reported_at);
        return;
    }
    page->reported_at = report_add(RECORD_READ, flags, address, contents, PAGE);
    page->reported_in = page->reported_at ? report_version : 0;
}

/* The part of a page that holds all its changes, in steps of a cache line. */
static struct range changed_part(const unsigned char *now, const unsigned char *old)
{
    enum { LINE = 64 };
    struct range part = {0, PAGE};
    if (!memcmp(now, old, PAGE))
        return (struct range){0, 0};
    while (!memcmp(now + part.start, old + part.start, LINE))
        part.start += LINE;
    while (!memcmp(now + part.end - LINE, old + part.end - LINE, LINE))
        part.end -= LINE;
    return part;
}

static void note_change(struct page *page, bool is_guess)
{
    page->changed_in = pages_task;
    page->is_guessed |= is_guess;
    page->is_stable &= !report_is_open();
    page->is_scouted = !is_guess && !report_is_open();
}

static unsigned origin_of(const struct page *page)
{
    return page->is_scouted && !page->holds_input ? READ_SCOUTED : 0;
}

static void settle_writable(uintptr_t address, struct page *page, bool share_written)
{
    struct snapshot *snapshot = page->snapshot;
    const unsigned char *now = (const unsigned char *)address;
    /* A store of the old value is still a write, and can be left out only if that is checked. */
    bool is_all_read = bits_find(snapshot->read, 0, PAGE, false) == PAGE;
    struct range part = is_all_read ? changed_part(now, snapshot->bytes) : (struct range){0, PAGE};
    unsigned flags = origin_of(page) | (page->was_shared && !page->suspects ? READ_BLIND : 0);
    if (is_all_read)
        report_whole(address, page, snapshot->bytes, flags);
    else
        bytes_report_reads(address, flags);
    if (part.end) {
        report_add(RECORD_WRITE, 0, address + part.start, now + part.start, part.end - part.start);
        journal_note(address + part.start, snapshot->bytes + part.start, part.end - part.start);
        page->reported_in = 0;
        page->was_shared |= share_written;
        note_change(page, share_written);
    } else {
        /* The page may have had a store all the same, so home must find it writable. */
        report_add(RECORD_WRITE, 0, address, now, 1);
    }
    /* A page that is only read, and heavily, is better left open. */
    if (report_is_open() && page->is_hot && !page_is_changing(page) && !page->is_guessed &&
        !page->suspects) {
        page->was_shared = page->is_hot = false;
        page->is_stable = true;
        page->lease = (struct lease){pages_task + FIRST_STABLE_LEASE, 2, false};
    }
    if ((page->was_shared && (!page->is_scratch || page->is_guessed)) ||
        !(page->lease.level || page->lease.is_repeated)) {
        close_page(address, page);
    } else {
        memcpy(snapshot->bytes + part.start, now + part.start, part.end - part.start);
        memset(snapshot->read, 0xff, sizeof snapshot->read);
    }
}

/* Drops from the list the pages that are no longer open. */
static void tidy_list(void)
{
    flush_closing();
    size_t kept = 0;
    for (size_t i = 0; i < listed_count; i++) {
        struct page *page = page_at(listed[i]);
        page->is_listed = page->state == PAGE_READABLE || page->state == PAGE_WRITABLE;
        if (page->is_listed)
            listed[kept++] = listed[i];
    }
    listed_count = kept;
}

void pages_settle(bool share_written)
{
    for (size_t i = 0; i < listed_count; i++) {
        uintptr_t address = listed[i];
        struct page *page = page_at(address);
        if (page->state == PAGE_READABLE) {
            report_whole(address, page, (const void *)address, origin_of(page));
        } else if (page->state == PAGE_WRITABLE) {
            settle_writable(address, page, share_written);
        } else if (page->snapshot) {
            bytes_report_reads(address, origin_of(page) | (page->suspects ? READ_SUSPECTED : 0));
            if (bytes_report_writes(address))
                note_change(page, share_written);
            bytes_end(address);
            drop_snapshot(page);
        }
    }
    tidy_list();
    if (report_is_open())
        unwritten_report();
}

size_t pages_in_use(void)
{
    return listed_count;
}

void pages_expire(bool task_has_ended)
{
    /* Before a task, this closes what only the scout has wanted so far. */
    for (size_t i = 0; i < listed_count; i++) {
        struct page *page = page_at(listed[i]);
        if (task_has_ended ? page->lease.last_task <= pages_task : !page->lease.level)
            close_page(listed[i], page);
    }
    tidy_list();
    if (task_has_ended)
        unwritten_expire(pages_task++);
}

void pages_close_scouted(void)
{
    if (scouted_pages >= MANY_SCOUTED)
        pages_expire(false);
    if (unwritten_was_scouted())
        unwritten_expire(pages_task);
    scouted_pages = 0;
}

void pages_learn(const struct lore *lore)
{
    static struct lore known;
    for (size_t i = 0; i < known.count; i++) {
        struct page *page = page_at(known.pages[i].address);
        page->suspects = NULL;
        page->is_in_lore = page->marks_phase = false;
    }
    known.count = (uint32_t)min(lore->count, MAX_LORE_PAGES);
    bytes_allow_blind_release = !lore->no_blind_release;
    memcpy(known.pages, lore->pages, known.count * sizeof *known.pages);
    for (size_t i = 0; i < known.count; i++) {
        uintptr_t address = known.pages[i].address %= ADDRESS_LIMIT;
        struct page *page = page_at(address);
        track_by_value(address, page);
        page->is_in_lore = true;
        if (bits_find(known.pages[i].suspects, 0, PAGE, true) < PAGE)
            page->suspects = known.pages[i].suspects;
        page->marks_phase = known.pages[i].marks_phase;
        /* A write to it must fault, and instances mostly read it. */
        if (page->marks_phase && !page->suspects) {
            if (page->state == PAGE_SHARED)
                page_release(address);
            page->was_shared = page->is_hot = false;
            page->is_stable = true;
        }
        if (page->state == PAGE_READABLE || page->state == PAGE_WRITABLE) {
            close_page(address, page);
            page->lease = (struct lease){0};
        }
    }
    tidy_list();
}
