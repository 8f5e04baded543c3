/*
 * pages.c - moves pages from one state to another.
 */
#include "pages.h"

#include <string.h>
#include <sys/mman.h>

#include "bytes.h"
#include "events.h"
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
    COPY_COST_NS = 2000
};

static unsigned char **slots;
static uintptr_t *alias_table, *listed;
static size_t listed_count;
static struct snapshot *spare_snapshots;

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

void page_track_by_value(uintptr_t address)
{
    struct page *page = page_at(address);
    if (page->state == PAGE_CLOSED && unwritten_exclude((struct range){address, address + PAGE})) {
        set_state(address, page, PAGE_READABLE);
        page->lease = (struct lease){.last_task = pages_task};
        list(address, page);
    }
}

void pages_open_to_read(struct range range)
{
    expose(range, PROT_READ);
    lease_note_opening((range.end - range.start) / PAGE);
    for (uintptr_t at = range.start; at < range.end; at += PAGE) {
        struct page *page = page_at(at);
        page_track_by_value(at);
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
        page_track_by_value(at);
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
    page_track_by_value(address);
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

bool page_mirror_code(uintptr_t address)
{
    if (!page_is_shared(address) && code_copy_concealed(page_alias(address), address)) {
        memset(page_alias(address) + SEEN_PLANE, MARKED, PAGE);
        alias_table[address / PAGE] = (uintptr_t)page_alias(address) - address;
        code_forget();
    }
    return page_is_shared(address);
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

void page_deactivate(uintptr_t address)
{
    bytes_end(address);
    drop_snapshot(page_at(address));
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
    page_track_by_value(start);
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

void page_close(uintptr_t address)
{
    struct page *page = page_at(address);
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

void pages_tidy(void)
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

size_t pages_in_use(void)
{
    return listed_count;
}

uintptr_t pages_listed(size_t index)
{
    return listed[index];
}
