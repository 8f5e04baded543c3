#include "unwritten.h"

#include <string.h>
#include <sys/mman.h>

#include "map.h"
#include "pages.h"
#include "private.h"
#include "report.h"

enum {
    MAX_AREAS = 8192,
    FIRST_RUN = 8 * PAGE,
    LONGEST_RUN = 128 * PAGE,
    /* Faults far apart in one task, after which the data is taken to be probed at random. */
    SCATTERED = 12,
};

/* Watched pages, of which one stretch may be open. */
static struct area {
    struct range all, open, was_open;
    struct lease lease;
    bool is_updated;
} * areas;
static size_t area_count, open_count;
static unsigned scattered_faults;
static bool was_scouted;

void unwritten_start(void)
{
    areas = private_allocate(MAX_AREAS * sizeof *areas);
    for (area_count = 0; area_count < inheritance.watched_count; area_count++)
        areas[area_count].all = inheritance.watched[area_count];
}

static bool is_empty(struct range range)
{
    return range.start >= range.end;
}

static struct range common(struct range a, struct range b)
{
    struct range both = {max(a.start, b.start), min(a.end, b.end)};
    return is_empty(both) ? (struct range){0, 0} : both;
}

/* The first area that ends after `address`. */
static struct area *search(uintptr_t address)
{
    size_t low = 0, high = area_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (areas[middle].all.end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return &areas[low];
}

static struct area *find(uintptr_t address)
{
    struct area *area = search(address);
    return area < areas + area_count && area->all.start <= address ? area : NULL;
}

static void narrow(struct area *area, struct range to)
{
    area->all = to;
    area->open = common(area->open, to);
}

/* Leaves the part below `address` in `area`, and the rest in the next one. */
static void split(struct area *area, uintptr_t address)
{
    if (area_count == MAX_AREAS)
        worker_give_up();
    memmove(area + 1, area, (size_t)(areas + area_count++ - area) * sizeof *area);
    narrow(area + 1, (struct range){address, area->all.end});
    narrow(area, (struct range){area->all.start, address});
}

static void widen(struct area *area, struct range wanted)
{
    wanted = common(wanted, area->all);
    if (!is_empty(area->open))
        wanted =
            (struct range){min(wanted.start, area->open.start), max(wanted.end, area->open.end)};
    area->open = wanted;
    open_count++;
    was_scouted |= !report_is_open();
    map_protect(wanted.start, wanted.end - wanted.start, PROT_READ);
}

bool unwritten_open(uintptr_t page)
{
    struct area *area = find(page);
    if (!area)
        return false;
    size_t run = min(max(area->open.end - area->open.start, FIRST_RUN), LONGEST_RUN);
    bool near = page + run >= area->open.start && page < area->open.end + run;
    if (!is_empty(area->open) && !near) {
        if (++scattered_faults > SCATTERED) {
            widen(area, area->all);
            return true;
        }
        uintptr_t edge = page < area->open.start ? area->open.start : area->open.end;
        split(area, round_down((page + edge) / 2, PAGE));
        area = find(page);
        run = FIRST_RUN;
    }
    if (is_empty(area->open)) {
        if (!range_holds(area->was_open, page))
            area->lease = (struct lease){0};
        lease_renew(&area->lease);
        /* What was read again so soon will probably all be read again. */
        if (area->lease.level)
            widen(area, area->was_open);
    }
    if (!range_holds(area->open, page))
        widen(area, page < area->open.start ? (struct range){excess(page, run), page + PAGE}
                                            : (struct range){page, page + run});
    return true;
}

bool unwritten_is_open(uintptr_t page)
{
    const struct area *area = open_count ? find(page) : NULL;
    return area && range_holds(area->open, page);
}

bool unwritten_exclude(struct range range)
{
    bool was_open = false;
    for (struct area *area = search(range.start);
         area < areas + area_count && area->all.start < range.end;) {
        /* Data that is updated in place is about to be written by home too. */
        if (ranges_overlap(area->open, range)) {
            was_open = area->is_updated = true;
            area->lease = (struct lease){.last_task = pages_task};
        }
        if (area->all.start < range.start) {
            if (area->all.end > range.end)
                split(area, range.end);
            narrow(area, (struct range){area->all.start, range.start});
            area++;
        } else if (area->all.end > range.end) {
            narrow(area, (struct range){range.end, area->all.end});
        } else {
            memmove(area, area + 1, (size_t)(areas + --area_count - area) * sizeof *area);
        }
    }
    return was_open;
}

void unwritten_report(void)
{
    struct range run = {0, 0};
    for (size_t i = 0; open_count && i < area_count; i++) {
        if (is_empty(areas[i].open))
            continue;
        if (areas[i].open.start != run.end) {
            if (run.end)
                report_word(RECORD_UNWRITTEN, 0, run.start, run.end);
            run.start = areas[i].open.start;
        }
        run.end = areas[i].open.end;
    }
    if (run.end)
        report_word(RECORD_UNWRITTEN, 0, run.start, run.end);
}

bool unwritten_was_scouted(void)
{
    return was_scouted;
}

void unwritten_expire(uint32_t task)
{
    was_scouted = false;
    scattered_faults = 0;
    if (!open_count)
        return;
    open_count = 0;
    for (struct area *area = areas; area < areas + area_count; area++) {
        if (is_empty(area->open))
            continue;
        if (area->lease.last_task > task) {
            open_count++;
            continue;
        }
        map_protect(area->open.start, area->open.end - area->open.start, PROT_NONE);
        area->was_open = area->is_updated ? (struct range){0, 0} : area->open;
        area->is_updated = false;
        area->open = (struct range){0, 0};
    }
}
