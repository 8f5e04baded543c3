#include "touch.h"

#include "access.h"
#include "bytes.h"
#include "chaos.h"
#include "report.h"
#include "unwritten.h"

enum {
    LONGEST_RUN = 16,
    FRAME_EDGE = 3 * PAGE,
    /* An access this near a page's start may be the next of a stream. */
    STREAM_SLACK = 64,
    /* In one task, wary instructions may share this many pages by merely reading them. */
    WARY_BUDGET = 24,
};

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

void touch_note_update(uintptr_t page)
{
    for (size_t i = 0; i < COUNT_OF(openings); i++)
        if (openings[i].page == page && report_is_open())
            *wary_slot(openings[i].pc) = openings[i].pc;
}

const struct mapping *touch_mapping(uintptr_t address, bool is_write)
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

struct range touch_run_from(uintptr_t page, intptr_t step, size_t most,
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
    struct range run = touch_run_from(page, stream.step, most, mapping, true);
    pages_open_to_write(run, false);
    for (uintptr_t at = run.start; at < run.end; at += PAGE)
        page_at(at)->is_streamed = stream.length;
}

void touch_first(uintptr_t pc, uintptr_t address, const struct mapping *mapping, bool is_write)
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
            pages_open_to_read(touch_run_from(
                start, stream.step, stream.step < 0 ? 1 : (stream.length + 1) / 2, mapping, false));
    }
}

void touch_release_if_overwritten(uintptr_t start)
{
    const struct page *page = page_is_shared(start) && report_is_open() ? page_at(start) : NULL;
    if (page && page->snapshot && bytes_were_overwritten(start) &&
        bytes_count_written(start) == PAGE)
        page_release(start);
}
