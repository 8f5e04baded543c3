#include "bytes.h"

#include <string.h>

#include "bits.h"
#include "events.h"
#include "journal.h"
#include "pages.h"
#include "report.h"

enum {
    /* After this many first reads in a row, the bytes ahead are marked in advance. */
    STREAK = 12,
    READ_AHEAD = 56,
    LINE = 64,
    LONGEST_STRETCH = 4 * PAGE,
};

bool bytes_allow_blind_release = true;
struct range bytes_in_flux;

static unsigned char *seen(uintptr_t address)
{
    return page_alias(address) + SEEN_PLANE;
}

static unsigned char *written(uintptr_t address)
{
    return page_alias(address) + WRITTEN_PLANE;
}

/* Turns a page of marks into a bitmap. Only MARKED has the top bit set. */
static void pack(const unsigned char *marks, uint64_t bits[PAGE / 64])
{
    const uint64_t tops = UINT64_C(0x8080808080808080);
    for (size_t line = 0; line < PAGE / LINE; line++) {
        const uint64_t *words = (const uint64_t *)(marks + line * LINE);
        bits[line] = 0;
        if (!((words[0] | words[1] | words[2] | words[3] | words[4] | words[5] | words[6] |
               words[7]) &
              tops))
            continue;
        for (size_t i = 0; i < 8; i++)
            bits[line] |= (words[i] & tops) * UINT64_C(0x0002040810204081) >> 56 << 8 * i;
    }
}

void bytes_begin(uintptr_t page, bool all_seen, bool all_written)
{
    memset(written(page), all_written ? MARKED : ARMED, PAGE);
    if (all_seen)
        memset(seen(page), MARKED, PAGE);
    /* To log who writes a suspect, stubs must be kept from marking it themselves. */
    const uint64_t *suspects = events_mapping.end && !all_written ? page_at(page)->suspects : NULL;
    if (suspects)
        for (struct range run = {0, 0}; bits_next_run(suspects, PAGE, &run);)
            memset(written(page + run.start), 0, min(run.end - run.start, sizeof(uint64_t)));
}

void bytes_end(uintptr_t page)
{
    code_forget();
    memset(seen(page), 0, PAGE);
    memset(written(page), 0, PAGE);
}

void bytes_count_rest_as_read(uintptr_t page)
{
    uint64_t touched[PAGE / 64], *read = page_at(page)->snapshot->read;
    pack(seen(page), touched);
    for (size_t i = 0; i < PAGE / 64; i++)
        read[i] |= ~touched[i];
}

void bytes_report_reads(uintptr_t page, unsigned flags)
{
    const struct snapshot *snapshot = page_at(page)->snapshot;
    for (struct range run = {0, 0}; report_is_open() && bits_next_run(snapshot->read, PAGE, &run);)
        report_add(RECORD_READ, flags, page + run.start, snapshot->bytes + run.start,
                   run.end - run.start);
}

bool bytes_report_writes(uintptr_t page)
{
    const unsigned char *now = page_alias(page), *old = page_at(page)->snapshot->bytes;
    uint64_t bits[PAGE / 64];
    struct range all = {PAGE, 0};
    pack(written(page), bits);
    for (struct range run = {0, 0}; bits_next_run(bits, PAGE, &run);) {
        report_add(RECORD_WRITE, 0, page + run.start, now + run.start, run.end - run.start);
        all = (struct range){min(all.start, run.start), run.end};
    }
    if (all.end)
        journal_note(page + all.start, old + all.start, all.end - all.start);
    return all.end;
}

/* Whether all the page's suspects have been touched, and if asked its first and last lines too. */
static bool are_touched(uintptr_t page, bool start, bool end)
{
    const uint64_t *suspects = page_at(page)->suspects;
    uint64_t touched[PAGE / 64];
    pack(seen(page), touched);
    for (size_t i = 0; suspects && i < PAGE / 64; i++)
        if (suspects[i] & ~touched[i])
            return false;
    return (!start || touched[0]) && (!end || touched[PAGE / 64 - 1]);
}

size_t bytes_count_written(uintptr_t page)
{
    uint64_t bits[PAGE / 64];
    size_t count = 0;
    pack(written(page), bits);
    for (size_t i = 0; i < PAGE / 64; i++)
        count += bits[i] ? (size_t)__builtin_popcountll(bits[i]) : 0;
    return count;
}

bool bytes_can_release(uintptr_t address)
{
    const struct page *page = page_at(address);
    if (page->suspects)
        return are_touched(address, false, false);
    if (!bytes_allow_blind_release || page->is_guessed || range_holds(bytes_in_flux, address))
        return bytes_are_spent(address);
    /*
     * A page that instance after instance comes back to is worth one failure. One that this
     * instance has entered halfway probably starts with what the one before has written.
     */
    return page_is_recurring(page) || map_find(address)->has_variables ||
           are_touched(address, true, range_holds(flow_stack, address));
}

bool bytes_were_overwritten(uintptr_t address)
{
    const struct page *page = page_at(address);
    for (size_t i = 0; page->suspects && i < PAGE / 64; i++)
        if (page->suspects[i] & page->snapshot->read[i])
            return false;
    return page->suspects;
}

bool bytes_are_spent(uintptr_t page)
{
    return are_touched(page, true, true);
}

bool bytes_reach_edge(uintptr_t page, bool first)
{
    const unsigned char *edge = seen(first ? page : page + PAGE - LINE);
    size_t count = 0;
    for (size_t i = 0; i < LINE; i++)
        count += edge[i] == MARKED;
    return count > LINE / 2;
}

void bytes_mark_read(uintptr_t address, size_t size)
{
    const struct page *page = page_at(address);
    struct snapshot *snapshot = page->snapshot;
    size_t from = address % PAGE, to = from + size;
    unsigned char *marks = seen(address - from);

    /* What lies ahead in an array belongs to later instances, which have yet to change it. */
    bool follows = from <= snapshot->next_read + (size_t)LINE / 2 && to > snapshot->next_read;
    snapshot->streak = follows ? snapshot->streak + 1 : 0;
    if (snapshot->streak >= STREAK) {
        size_t limit = min(to + READ_AHEAD, PAGE);
        to = page->suspects ? bits_find(page->suspects, to, limit, true) : limit;
    }
    snapshot->next_read = (uint16_t)to;

    for (size_t at = from; at < to; at++) {
        if (marks[at])
            continue;
        size_t start = at;
        for (; at < to && !marks[at]; at++)
            marks[at] = MARKED;
        bits_set(snapshot->read, start, at);
    }
}

static bool is_half_untouched(uintptr_t address)
{
    return !memcmp(seen(address), (const unsigned char[HALF_VECTOR]){0}, HALF_VECTOR);
}

bool bytes_doubt_read(uintptr_t address, struct instruction *load)
{
    struct snapshot *snapshot = page_at(address)->snapshot;
    if (snapshot->doubted_load || address % (2 * HALF_VECTOR) || !is_half_untouched(address) ||
        !code_loads_unused_half(load))
        return false;
    snapshot->doubted_load = load;
    snapshot->doubted_at = (uint16_t)(address % PAGE);
    bits_set(snapshot->read, address % PAGE, address % PAGE + HALF_VECTOR);
    /* Stubs must not mark the next write by themselves. */
    memset(written(address), 0, HALF_VECTOR);
    return true;
}

void bytes_settle_doubt(uintptr_t address, const struct context *context)
{
    struct snapshot *snapshot = page_at(address)->snapshot;
    size_t at = address % PAGE;
    if (snapshot->doubted_load && snapshot->doubted_at == at && is_half_untouched(address) &&
        !code_holds_half(snapshot->doubted_load, context, snapshot->bytes + at))
        snapshot->read[at / 64] &= ~(((UINT64_C(1) << HALF_VECTOR) - 1) << at % 64);
}

void bytes_mark_written(uintptr_t address, size_t size)
{
    memset(seen(address), MARKED, size);
    memset(written(address), MARKED, size);
}

/* How many marks in a row are set, from `marks` on or before it; at most `most`. */
static size_t count_marked(const unsigned char *marks, size_t most, bool downwards)
{
    size_t count = 0;
    for (uint64_t word; count + sizeof word <= most; count += sizeof word) {
        __builtin_memcpy(&word, downwards ? marks - count - sizeof word : marks + count,
                         sizeof word);
        if (~word)
            break;
    }
    while (count < most && *(downwards ? marks - count - 1 : marks + count) == MARKED)
        count++;
    return count;
}

struct stretch bytes_stretch_around(uintptr_t address, bool is_write)
{
    if (!page_is_shared(address))
        return (struct stretch){pages_unshared_around(address), 0};
    struct range chunk = pages_contiguous_with(address);
    const unsigned char *marks = is_write ? written(address) : seen(address);
    size_t below = count_marked(marks, min(address - chunk.start, LONGEST_STRETCH), true);
    size_t above = count_marked(marks, min(chunk.end - address, LONGEST_STRETCH), false);
    return (struct stretch){{address - below, address + above},
                            (uintptr_t)page_alias(address) - address};
}

bool bytes_is_unread(uintptr_t address)
{
    return page_is_shared(address) && *seen(address) != MARKED;
}

bool bytes_hold_suspect(struct range range, bool unwritten)
{
    for (uintptr_t at = range.start; at < range.end; at = round_down(at, PAGE) + PAGE) {
        uintptr_t start = round_down(at, PAGE);
        const struct page *page = page_is_shared(at) || map_find(at) ? page_at(at) : NULL;
        if (!page || !page->suspects || (page->state != PAGE_SHARED && page->state != PAGE_CLOSED))
            continue;
        size_t to = min(range.end - start, PAGE);
        for (size_t i = at - start; (i = bits_find(page->suspects, i, to, true)) < to; i++)
            if (*(unwritten ? written : seen)(start + i) != MARKED)
                return true;
    }
    return false;
}
