#include "lease.h"

#include <string.h>

#include "bits.h"
#include "bytes.h"
#include "pages.h"
#include "report.h"
#include "unwritten.h"

enum { MANY_SCOUTED = 4, HIGHEST_LEASE = 4, FIRST_STABLE_LEASE = 16 };

uint32_t pages_task = 1;

static size_t scouted_pages;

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

void lease_note_opening(size_t pages)
{
    scouted_pages += report_is_open() ? 0 : pages;
}

bool lease_outlasts_segment(struct page *page)
{
    /* A page that is only read, and heavily, is better left open. */
    if (report_is_open() && page->is_hot && !page_is_changing(page) && !page->is_guessed &&
        !page->suspects) {
        page->was_shared = page->is_hot = false;
        page->is_stable = true;
        page->lease = (struct lease){pages_task + FIRST_STABLE_LEASE, 2, false};
    }
    return (!page->was_shared || (page->is_scratch && !page->is_guessed)) &&
           (page->lease.level || page->lease.is_repeated);
}

void lease_expire(bool task_has_ended)
{
    /* Before a task, this closes what only the scout has wanted so far. */
    for (size_t i = 0; i < pages_in_use(); i++) {
        struct page *page = page_at(pages_listed(i));
        if (task_has_ended ? page->lease.last_task <= pages_task : !page->lease.level)
            page_close(pages_listed(i));
    }
    pages_tidy();
    if (task_has_ended)
        unwritten_expire(pages_task++);
}

void lease_close_scouted(void)
{
    if (scouted_pages >= MANY_SCOUTED)
        lease_expire(false);
    if (unwritten_was_scouted())
        unwritten_expire(pages_task);
    scouted_pages = 0;
}

void lease_learn(const struct lore *lore)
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
        page_track_by_value(address);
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
            page_close(address);
            page->lease = (struct lease){0};
        }
    }
    pages_tidy();
}
