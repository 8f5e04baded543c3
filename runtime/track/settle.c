#include "settle.h"

#include <string.h>

#include "bits.h"
#include "bytes.h"
#include "journal.h"
#include "pages.h"
#include "report.h"
#include "unwritten.h"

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
    if (!lease_outlasts_segment(page)) {
        page_close(address);
    } else {
        memcpy(snapshot->bytes + part.start, now + part.start, part.end - part.start);
        memset(snapshot->read, 0xff, sizeof snapshot->read);
    }
}

void settle_pages(bool share_written)
{
    for (size_t i = 0; i < pages_in_use(); i++) {
        uintptr_t address = pages_listed(i);
        struct page *page = page_at(address);
        if (page->state == PAGE_READABLE) {
            report_whole(address, page, (const void *)address, origin_of(page));
        } else if (page->state == PAGE_WRITABLE) {
            settle_writable(address, page, share_written);
        } else if (page->snapshot) {
            bytes_report_reads(address, origin_of(page) | (page->suspects ? READ_SUSPECTED : 0));
            if (bytes_report_writes(address))
                note_change(page, share_written);
            page_deactivate(address);
        }
    }
    pages_tidy();
    if (report_is_open())
        unwritten_report();
}
