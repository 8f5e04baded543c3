/*
 * access.c - chooses between whole pages and exact bytes.
 *
 * Any choice here is safe. A page is opened whole when it is likely to be the
 * same in home, and shared when it is likely to hold other instances' data.
 */
#include "access.h"

#include <string.h>

#include "bits.h"
#include "bytes.h"
#include "chaos.h"
#include "events.h"
#include "pages.h"
#include "private.h"
#include "report.h"
#include "stack.h"
#include "unwritten.h"

enum {
    LONGEST_RUN = 16,
    FRAME_EDGE = 3 * PAGE,
    /* An access this near a page's start may be the next of a stream. */
    STREAM_SLACK = 64,
    /* Samples in one segment that show a page to be hot: more accesses than it has bytes. */
    HOT_SAMPLES = 10,
    STUCK_SAMPLES = 100,
    /* One sample in this time means that stubs take a few percent of it. */
    SAMPLE_BORNE_NS = 25000,
    /* In one task, wary instructions may share this many pages by merely reading them. */
    WARY_BUDGET = 24,
    /* First reads of a shared page that cost more than opening it. */
    FIRST_READS = 64,
    MASKED_ACCESSES = 32,
    GATE_COST_NS = 40,
    COPY_COST_NS = 120, /* for each instruction */
};

static const struct memory tracked = {access_read, access_write};

static uintptr_t *wary_slot(uintptr_t pc)
{
    return &schedule->wary_sites[(pc ^ pc >> 6) % MAX_WARY_SITES];
}

static bool is_wary(uintptr_t pc)
{
    static uint32_t task, spent;
    if (*wary_slot(pc) != pc)
        return false;
    spent = task == pages_task ? spent + 1 : 1;
    task = pages_task;
    return spent <= WARY_BUDGET;
}

/* The last faults that opened pages for reading, other than in a stream. */
static struct opening {
    uintptr_t page, pc;
} openings[8];

/* An instruction that reads what is then updated in place will next read other instances' pages. */
static void note_update(uintptr_t page)
{
    for (size_t i = 0; i < COUNT_OF(openings); i++)
        if (openings[i].page == page && report_is_open())
            *wary_slot(openings[i].pc) = openings[i].pc;
}

/* The mapping, if a worker may make this access. */
static const struct mapping *permitted(uintptr_t address, bool is_write)
{
    const struct mapping *mapping = map_find(address);
    if (!mapping)
        worker_meet_unmapped(address);
    return mapping && mapping->kind != MAPPING_FORBIDDEN && (mapping->is_writable || !is_write)
               ? mapping
               : NULL;
}

/* Pages that have been gone through in order, up to one that is being entered. */
struct stream {
    size_t length;
    intptr_t step; /* to the next page */
    bool writes;
};

static struct stream stream_along(uintptr_t address, const struct mapping *mapping, bool descends)
{
    struct stream stream = {.step = descends ? -(intptr_t)PAGE : (intptr_t)PAGE};
    for (uintptr_t at = round_down(address, PAGE) - stream.step;
         range_holds(mapping->range, at) && stream.length < LONGEST_RUN; at -= stream.step) {
        const struct page *page = page_at(at);
        if (page->state == PAGE_SHARED) {
            stream.length += page->snapshot && bytes_reach_edge(at, descends);
            break;
        }
        if (page->state == PAGE_WRITABLE ? !page->is_streamed && !page->was_shared
                                         : page->state != PAGE_READABLE && !unwritten_is_open(at))
            break;
        stream.writes |= !stream.length && page->state == PAGE_WRITABLE;
        stream.length++;
    }
    return stream;
}

/* A stream enters a page at its edge. Its first write to one that it has read can come anywhere. */
static struct stream stream_to(uintptr_t address, const struct mapping *mapping, bool is_open)
{
    size_t offset = address % PAGE;
    struct stream rising = offset < STREAM_SLACK || is_open ? stream_along(address, mapping, false)
                                                            : (struct stream){.step = PAGE};
    if (rising.writes || (offset < PAGE - STREAM_SLACK && !is_open))
        return rising;
    struct stream falling = stream_along(address, mapping, true);
    return falling.writes || !is_open ? falling : rising;
}

/* Up to `most` pages from `page` on, that are not known to differ and not yet open to the access.
 */
static struct range run_from(uintptr_t page, intptr_t step, size_t most,
                             const struct mapping *mapping, bool is_write)
{
    uintptr_t last = page;
    /* Reading ahead in a file could pass its end. */
    for (size_t count = 1; count < most && mapping->kind != MAPPING_FILE; count++, last += step) {
        const struct page *next =
            range_holds(mapping->range, last + step) ? page_at(last + step) : NULL;
        if (!next || next->is_in_lore ||
            (is_write ? next->state > PAGE_READABLE
                      : next->state != PAGE_CLOSED || unwritten_is_open(last + step)))
            break;
    }
    return (struct range){min(page, last), max(page, last) + PAGE};
}

static bool is_own_and_closed(uintptr_t page)
{
    return page_at(page)->state == PAGE_CLOSED && page_is_own(page_at(page));
}

/* Home has these from the task itself, so to read them costs no copy. */
static struct range own_run_around(uintptr_t page)
{
    struct range run = {page, page + PAGE};
    while (page - run.start < LONGEST_RUN * PAGE && is_own_and_closed(run.start - PAGE))
        run.start -= PAGE;
    while (run.end - page < LONGEST_RUN * PAGE && is_own_and_closed(run.end))
        run.end += PAGE;
    return run;
}

/* The ends of the marker's frame hold the loop's counter and spills beside its results. */
static bool is_in_frame(uintptr_t page)
{
    uintptr_t sp = arch_quick_stack.end;
    return page - sp < FRAME_EDGE ||
           (flow.frame && round_down(flow.frame, PAGE) + PAGE - page < FRAME_EDGE);
}

static void open_stream_to_write(uintptr_t page, struct stream stream,
                                 const struct mapping *mapping)
{
    size_t most = stream.writes ? (stream.length + 1) / (stream.step < 0 ? 4 : 2) : 1;
    struct range run = run_from(page, stream.step, most, mapping, true);
    pages_open_to_write(run, false);
    for (uintptr_t at = run.start; at < run.end; at += PAGE)
        page_at(at)->is_streamed = stream.length;
}

/* Handles the first access to a closed page, or the first write to one that is open for reading. */
static void first_touch(uintptr_t pc, uintptr_t address, const struct mapping *mapping,
                        bool is_write)
{
    static size_t opening_count;
    uintptr_t start = round_down(address, PAGE);
    const struct page *page = page_at(start);
    bool is_open = page->state == PAGE_READABLE || unwritten_is_open(start);
    struct stream stream = stream_to(address, mapping, is_open);
    bool follows_write = stream.writes || (stream.length && page_is_shared(start - stream.step));
    if (is_write ? is_open || page_is_own(page) || (follows_write && !page->suspects)
                 : stream.writes && stream.length > 1 && !page->suspects && !page->marks_phase) {
        open_stream_to_write(start, stream, mapping);
    } else if (is_write || page->suspects || (mapping->is_writable && chaos_one_in(3)) ||
               (!page->is_stable && !page_is_own(page) &&
                (mapping->has_variables || (!stream.length && mapping->is_writable &&
                                            (is_in_frame(start) || is_wary(pc)))))) {
        page_share(start);
    } else if (page_is_own(page)) {
        pages_open_to_read(own_run_around(start));
    } else {
        if (!stream.length)
            openings[opening_count++ % COUNT_OF(openings)] = (struct opening){start, pc};
        if (!unwritten_open(start))
            pages_open_to_read(run_from(
                start, stream.step, stream.step < 0 ? 1 : (stream.length + 1) / 2, mapping, false));
    }
}

/* Scratch data that has been overwritten from end to end needs no more stubs. */
static void release_if_overwritten(uintptr_t start)
{
    const struct page *page = page_is_shared(start) && report_is_open() ? page_at(start) : NULL;
    if (page && page->snapshot && bytes_were_overwritten(start) &&
        bytes_count_written(start) == PAGE)
        page_release(start);
}

/* Makes one page ready for the runtime's own access, and returns where its bytes are. */
static unsigned char *prepare(uintptr_t address, size_t size, size_t remaining, bool is_write)
{
    uintptr_t start = round_down(address, PAGE);
    const struct mapping *mapping = map_find(address);
    if (mapping->kind == MAPPING_TRUSTED || stack_grow(address))
        return (unsigned char *)address;
    const struct page *page = page_at(start);
    if (is_write && page->marks_phase)
        worker_meet_phase();
    if (page->state == PAGE_CLOSED && (is_write || !unwritten_is_open(start))) {
        struct range whole = run_from(start, PAGE, remaining / PAGE, mapping, is_write);
        if (is_write ? size < PAGE
                     : page->suspects || (size < PAGE && mapping->is_writable && !page->is_stable))
            page_share(start);
        else if (is_write)
            pages_open_to_write(whole, true);
        else if (!unwritten_open(start))
            pages_open_to_read(whole);
    } else if (page->state == PAGE_READABLE && is_write) {
        pages_open_to_write((struct range){start, start + PAGE}, false);
    }
    if (page->state != PAGE_SHARED)
        return (unsigned char *)address;
    page_activate(start);
    (is_write ? bytes_mark_written : bytes_mark_read)(address, size);
    return page_alias(address);
}

static bool all_permitted(uintptr_t address, size_t size, bool is_write)
{
    for (uintptr_t end = address + size; address != end;) {
        const struct mapping *mapping = end > address ? permitted(address, is_write) : NULL;
        if (!mapping)
            return false;
        address = min(end, mapping->range.end);
    }
    return true;
}

/* Copies between the program's memory and `buffer`. Without a buffer, writes zeros. */
static bool transfer(uintptr_t address, unsigned char *buffer, size_t size, bool is_write)
{
    if (!all_permitted(address, size, is_write))
        return false;
    for (size_t done = 0, part; done < size; done += part) {
        part = min(size - done, PAGE - (address + done) % PAGE);
        unsigned char *bytes = prepare(address + done, part, size - done, is_write);
        if (!buffer)
            memset(bytes, 0, part);
        else
            memcpy(is_write ? bytes : buffer + done, is_write ? buffer + done : bytes, part);
    }
    for (uintptr_t at = round_up(address, PAGE); is_write && at + PAGE <= address + size;
         at += PAGE)
        release_if_overwritten(at);
    return true;
}

bool access_read(void *to, uintptr_t from, size_t size)
{
    return transfer(from, to, size, false);
}

bool access_write(uintptr_t to, const void *from, size_t size)
{
    return transfer(to, (unsigned char *)from, size, true);
}

bool access_zero(uintptr_t to, size_t size)
{
    return transfer(to, NULL, size, true);
}

bool access_copy(uintptr_t to, uintptr_t from, size_t size)
{
    static unsigned char buffer[4 * PAGE];
    if (!all_permitted(from, size, false) || !all_permitted(to, size, true))
        return false;
    for (size_t done = 0, part; done < size; done += part) {
        part = min(size - done, sizeof buffer - (to + done) % PAGE);
        access_read(buffer, from + done, part);
        access_write(to + done, buffer, part);
    }
    return true;
}

bool access_read_string(char *to, uintptr_t from, size_t size)
{
    for (size_t i = 0; i < size && access_read(to + i, from + i, 1); i++)
        if (!to[i])
            return true;
    return false;
}

/* Comes before the segment first touches a suspect in `range`, if it has one. */
static void notice_suspects(struct context *context, struct range range, bool reads, bool writes)
{
    if (writes && events_mapping.end && bytes_hold_suspect(range, true))
        EVENT_AT(context, EVENT_WRITE, range.start);
    if (reads && bytes_hold_suspect(range, false)) {
        EVENT_AT(context, EVENT_READ, range.start);
        worker_meet_suspect(context);
    } else if (reads && bytes_is_unread(range.start)) {
        worker_meet_unread(context);
    }
}

/* The way out for any access that stubs cannot make. */
static void open_whole(struct context *context, uintptr_t page)
{
    if (bytes_hold_suspect((struct range){page, page + PAGE}, false))
        worker_meet_suspect(context);
    if (page_is_shared(page))
        page_release(page);
}

static bool can_share(uintptr_t page, bool is_write)
{
    const struct mapping *mapping = permitted(page, is_write);
    return mapping && mapping->is_writable && !stack_grow(page) &&
           page_at(page)->state != PAGE_FRESH;
}

/* Whether a shared page keeps being read, and nobody has been seen to change it. */
static bool is_only_read(uintptr_t start)
{
    struct page *page = page_at(start);
    return ++page->first_reads % FIRST_READS == 0 && !page_is_changing(page) && !page->suspects &&
           bytes_can_release(start);
}

/* A masked access that keeps coming back here claims its whole operand, so that its stub can do. */
static void claim_operand(const struct access *access)
{
    struct range whole = {access->address, access->address + access->checked};
    if (round_down(whole.start, PAGE) != round_down(whole.end - 1, PAGE) ||
        ++page_at(whole.start)->snapshot->masked < MASKED_ACCESSES ||
        bytes_hold_suspect(whole, false))
        return;
    bytes_mark_read(whole.start, access->checked);
    if (access->writes)
        bytes_mark_written(whole.start, access->checked);
}

static void mark(const struct context *context, struct instruction *instruction,
                 const struct access *access)
{
    uint64_t bytes = access->bytes, half = (UINT64_C(1) << HALF_VECTOR) - 1;
    if ((bytes & half) == half && !access->writes && bytes_doubt_read(access->address, instruction))
        bytes &= ~half;
    else if ((bytes & half) == half && !access->reads)
        bytes_settle_doubt(access->address, context);
    for (struct range run = {0, 0}; bits_next_run(&bytes, 64, &run);)
        for (uintptr_t at = access->address + run.start, end = access->address + run.end, size;
             at < end; at += size) {
            size = min(end - at, PAGE - at % PAGE);
            if (access->reads)
                bytes_mark_read(at, size);
            if (access->writes)
                bytes_mark_written(at, size);
        }
    if (access->checked)
        claim_operand(access);
}

static bool run_in_stub(struct context *context, struct instruction *instruction,
                        const struct access *access)
{
    uintptr_t first = access->address + (size_t)__builtin_ctzll(access->bytes);
    uintptr_t last = access->address + 63 - (size_t)__builtin_clzll(access->bytes);
    uintptr_t pages[] = {round_down(first, PAGE), round_down(last, PAGE)};
    size_t unused = code_loads_unused_half(instruction) ? HALF_VECTOR : 0;
    notice_suspects(context, (struct range){first + unused, last + 1}, access->reads,
                    access->writes);

    /* An access across two pages needs both to be shared, or neither. */
    for (int i = 0; i < 2; i++) {
        if (!permitted(pages[i], access->writes))
            return false;
        if (page_is_shared(pages[i]))
            continue;
        /* Otherwise a stream of unaligned accesses would go on sharing page after page. */
        bool is_spent =
            page_at(pages[!i])->snapshot && page_is_shared(pages[!i]) && bytes_are_spent(pages[!i]);
        if (is_spent || !can_share(pages[i], access->writes)) {
            open_whole(context, pages[!i]);
            return true;
        }
    }
    if (!range_holds(pages_contiguous_with(first), last)) {
        open_whole(context, pages[0]);
        open_whole(context, pages[1]);
        return true;
    }
    if (access->writes && !page_at(pages[0])->snapshot)
        release_if_overwritten(pages[0] - PAGE);
    for (int i = 0; i < 2; i++) {
        page_share(pages[i]);
        page_activate(pages[i]);
    }
    if (!access->writes && pages[0] == pages[1] && is_only_read(pages[0])) {
        page_at(first)->is_hot = true;
        page_release(pages[0]);
        return true;
    }
    mark(context, instruction, access);
    code_proceed(instruction, context, (uintptr_t)page_alias(first) - (first - access->address));
    return true;
}

static bool emulate(struct context *context, struct instruction *instruction)
{
    notice_suspects(context, code_emulation_source(instruction, context), true, false);
    return code_emulate(instruction, context, &tracked);
}

bool access_fault(struct context *context, uintptr_t address, bool is_write)
{
    uintptr_t start = round_down(address, PAGE);
    const struct mapping *mapping = permitted(address, is_write);
    if (!mapping || mapping->kind == MAPPING_TRUSTED)
        return false;
    if (stack_grow(address))
        return true;
    const struct page *page = page_at(start);
    if (is_write && page->marks_phase)
        worker_meet_phase();
    if (is_write)
        note_update(start);
    else if (page->state == PAGE_CLOSED)
        worker_meet_unread(context);
    code_note_new_page();
    if (page->state == PAGE_CLOSED || (page->state == PAGE_READABLE && is_write))
        first_touch(context->pc, address, mapping, is_write);
    else if (page->state != PAGE_SHARED)
        return false;
    if (page->state != PAGE_SHARED)
        return true;

    struct instruction *instruction = code_fetch(context->pc);
    struct access access;
    if (!instruction || chaos_one_in(64) || !code_divert(instruction, context, address)) {
        open_whole(context, start);
        return true;
    }
    if (!code_access(instruction, context, &access))
        return emulate(context, instruction);
    return access.bytes && run_in_stub(context, instruction, &access);
}

/* Whether the segment is still writing new bytes of the page, and may go on to the rest.
 */
static bool is_filling(uintptr_t start)
{
    const struct page *page = page_at(start);
    size_t before = page->snapshot->written, written = bytes_count_written(start);
    page->snapshot->written = (uint32_t)written;
    return written != before &&
           written < (page->written_at_release ? page->written_at_release : PAGE);
}

/* Opens the page if stubs are busy on it and that is likely to do no harm. */
static bool cool(const struct context *context, uintptr_t address)
{
    uintptr_t start = round_down(address, PAGE);
    struct page *page = page_at(start);
    struct snapshot *snapshot = page->snapshot;
    unsigned interval = page->is_hot ? 2 : HOT_SAMPLES / 2;
    if (!snapshot || ++snapshot->samples < max(snapshot->next_look, interval))
        return false;
    snapshot->next_look = snapshot->samples + interval;
    if (is_filling(start))
        return false;
    if (!bytes_can_release(start)) {
        EVENT_AT(context, EVENT_STUB, address);
        return false;
    }
    /* A page that others may be changing unbeknown is not worth the risk for a small saving. */
    if (!page->is_hot && !page->suspects && page_is_changing(page)) {
        snapshot->next_look = (uint32_t)(worker_task_ns() / SAMPLE_BORNE_NS);
        if (snapshot->samples < snapshot->next_look)
            return false;
    }
    page->is_hot = true;
    page->written_at_release = snapshot->written;
    page_release(start);
    return true;
}

static enum sample sample_of(const struct context *context, uintptr_t address)
{
    if (!page_is_shared(address) || cool(context, address))
        return SAMPLE_IDLE;
    const struct page *page = page_at(address);
    return page_is_recurring(page) || (page->snapshot && page->snapshot->samples > STUCK_SAMPLES)
               ? SAMPLE_STUCK
               : SAMPLE_PASSING;
}

bool access_stub(struct context *context, struct instruction *instruction, bool sampled)
{
    struct access access;
    private_overhead_ns += GATE_COST_NS;
    private_stub_ns += GATE_COST_NS;
    if (!code_access(instruction, context, &access)) {
        bool is_shared = page_is_shared(code_emulation_source(instruction, context).start) ||
                         page_is_shared(code_emulation_target(instruction, context));
        return code_sample(instruction, is_shared ? SAMPLE_PASSING : SAMPLE_IDLE) ||
               emulate(context, instruction);
    }
    uintptr_t first = access.address + (access.bytes ? (size_t)__builtin_ctzll(access.bytes) : 0);
    uint64_t copied = code_copied;
    bool leaves = sampled && code_sample(instruction, sample_of(context, first));
    private_overhead_ns += (code_copied - copied) * COPY_COST_NS;
    private_stub_ns += (code_copied - copied) * COPY_COST_NS;
    if (leaves)
        return true;
    if (sampled && code_has_memo(instruction))
        code_remember(instruction, bytes_stretch_around(first, access.writes));
    /* The access may then fault, as it would in the program's own code. */
    if (!access.bytes || !page_is_shared(first)) {
        code_proceed(instruction, context, access.address);
        return true;
    }
    return run_in_stub(context, instruction, &access);
}
