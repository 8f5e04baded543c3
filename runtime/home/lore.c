#include "lore.h"

#include <stdlib.h>
#include <string.h>

#include "adopt.h"
#include "bits.h"
#include "events.h"
#include "guard.h"
#include "hooks.h"
#include "survey.h"
#include "tactics.h"
#include "watch.h"
#include "written.h"

enum {
    /* A page that differs again within this many tasks is being changed by instances. */
    SOON = 6,
    FIRST_AGE = 64,
    TRIAL = 4, /* tasks */
    BLIND_FAILURES = 3,
    FEW_BYTES = 48,
    NEIGHBOURS = 8, /* pages on each side */
    LOGGED_DIFFERENCES = 8,
};

static struct lore lore;
static struct history {
    uint64_t last_differed;       /* in tasks */
    uint64_t recent[PAGE / 64];   /* suspects that have differed since the last ageing */
    uint64_t on_trial_until;      /* when its first suspects must have changed again */
    bool is_of_phase;             /* it differed because a phase had ended */
    unsigned char contents[PAGE]; /* when it first differed */
} histories[MAX_LORE_PAGES];
static uint64_t tasks = 1, last_ageing, age = FIRST_AGE;
static unsigned blind_failures;
static uint64_t last_phase; /* in tasks */
static bool has_large_phases, shuns_phases;

void lore_publish(void)
{
    if (!schedule)
        return;
    memcpy(&schedule->lore, &lore, offsetof(struct lore, pages) + lore.count * sizeof *lore.pages);
    schedule->lore_version++;
}

static size_t find(uintptr_t page)
{
    size_t at = 0;
    while (at < lore.count && lore.pages[at].address != page)
        at++;
    return at;
}

static size_t add(uintptr_t page)
{
    size_t at = lore.count;
    if (at < MAX_LORE_PAGES)
        lore.count++;
    else
        for (size_t i = at = 0; i < lore.count; i++)
            if (histories[i].last_differed < histories[at].last_differed)
                at = i;
    lore.pages[at] = (struct lore_page){.address = page};
    memset(&histories[at], 0, offsetof(struct history, contents));
    return at;
}

/* The allocator's next blocks, such as a stream's buffer, share a page with its last ones. */
void lore_guess(void)
{
    void *probe = NEXT(malloc)(PAGE);
    uintptr_t header = (uintptr_t)probe - sizeof(size_t);
    NEXT(free)(probe);
    if (probe)
        bits_set(lore.pages[add(round_down(header, PAGE))].suspects, header % PAGE, PAGE);
}

struct lesson {
    const struct task *task;
    const struct segment *segment;
    bool was_costly, is_fresh, has_news, was_blind, is_of_phase;
    size_t new_pages, logged, culprit_count;
    uintptr_t culprits[FEW_BYTES];
    uintptr_t stale_page; /* a new one that an earlier phase's instances have changed */
};

static void log_difference(const unsigned char *read, const unsigned char *actual, size_t size)
{
    size_t first = 0;
    while (first < size && read[first] == actual[first])
        first++;
    while (size > first && read[size - 1] == actual[size - 1])
        size--;
    EVENT(EVENT_DIFFERENCE, (uintptr_t)actual + first, size - first);
}

static size_t count_differing(const struct record *record, const unsigned char *read, size_t size)
{
    size_t differing = 0;
    for (size_t i = 0; i < size; i++)
        differing += read[i] != ((const unsigned char *)record->address)[i];
    return differing;
}

static bool is_scouts_work(const struct record *record)
{
    return record->flags & READ_SCOUTED && !range_holds(flow_stack, record->address);
}

/* Whether a scout has got much wrong, for want of the results that it skipped. */
static bool shows_phase(const struct lesson *lesson)
{
    size_t differing = 0, size;
    FOR_EACH_RECORD(record, lesson->segment)
    {
        const unsigned char *read = adopt_bytes_read(lesson->task, record, &size);
        if (read && is_scouts_work(record) && differing <= FEW_BYTES)
            differing += count_differing(record, read, size);
    }
    return differing > FEW_BYTES && !shuns_phases;
}

/* Returns whether the end of a phase explains why a page differs. */
static bool learn_phase(struct lesson *lesson, const struct record *record, size_t at)
{
    uintptr_t page = lore.pages[at].address;
    bool is_new = histories[at].on_trial_until == tasks + TRIAL;
    if (!(lesson->is_of_phase || (last_phase && is_new)) || range_holds(flow_stack, page))
        return false;
    /* Until now its changes may have been put down to instances. */
    if (lesson->is_of_phase && is_scouts_work(record) && !lore.pages[at].marks_phase) {
        lore.pages[at] = (struct lore_page){page, .marks_phase = true};
        lesson->has_news = true;
    }
    if (is_new && !lore.pages[at].marks_phase)
        lesson->stale_page = page;
    return histories[at].is_of_phase = true;
}

static void learn_from(struct lesson *lesson, const struct record *record,
                       const unsigned char *read, size_t size)
{
    uintptr_t page = round_down(record->address, PAGE);
    size_t at = find(page), offset = record->address - page;
    const unsigned char *actual = (const unsigned char *)record->address;
    if (events_mapping.end && lesson->logged++ < LOGGED_DIFFERENCES)
        log_difference(read, actual, size);
    if (at == lore.count) {
        at = add(page);
        memcpy(histories[at].contents, (const void *)page, PAGE);
        histories[at].on_trial_until = tasks + TRIAL;
        lesson->new_pages++;
        lesson->has_news = true;
        lesson->was_blind |= record->flags & READ_BLIND;
    }
    struct history *history = &histories[at];
    uint64_t *suspects = lore.pages[at].suspects;
    bool is_recurring = history->last_differed && history->last_differed < tasks &&
                        tasks - history->last_differed <= SOON;
    history->last_differed = tasks;
    size_t differing = count_differing(record, read, size);
    /* Data that an earlier phase has replaced is merely stale. */
    if (learn_phase(lesson, record, at) ||
        (differing > FEW_BYTES && !is_recurring && !lesson->is_fresh && !last_phase))
        return;
    written_expect((struct range){page, page + PAGE});
    for (size_t i = 0; i < size; i++) {
        if (read[i] == actual[i])
            continue;
        if (!bits_test(suspects, offset + i))
            lesson->has_news = true;
        else if (lesson->was_costly && differing <= FEW_BYTES && record->flags & READ_SUSPECTED &&
                 lesson->culprit_count < COUNT_OF(lesson->culprits))
            lesson->culprits[lesson->culprit_count++] = record->address + i;
        bits_set(suspects, offset + i, offset + i + 1);
        if (history->on_trial_until != tasks + TRIAL)
            bits_set(history->recent, offset + i, offset + i + 1);
    }
}

static bool learn(const void *argument)
{
    struct lesson *lesson = (struct lesson *)argument;
    lesson->is_of_phase = shows_phase(lesson);
    FOR_EACH_RECORD(record, lesson->segment)
    {
        size_t size;
        const unsigned char *read = adopt_bytes_read(lesson->task, record, &size);
        if (read && !(record->flags & READ_GUESSED) && lesson->new_pages < MAX_LORE_PAGES &&
            memcmp(read, (const void *)record->address, size) != 0)
            learn_from(lesson, record, read, size);
    }
    /* If anything else differed, that may be what cost the work. */
    for (size_t i = 0; !lesson->has_news && i < lesson->culprit_count; i++)
        watch_add(lesson->culprits[i]);
    return true;
}

/* A task reads only its own part of an array, and the rest would each cost another. */
static void add_neighbours(uintptr_t page)
{
    for (uintptr_t at = page - NEIGHBOURS * PAGE; at <= page + NEIGHBOURS * PAGE; at += PAGE)
        if (find(at) == lore.count && lore.count < MAX_LORE_PAGES / 2 &&
            survey_are_neighbours(page, at))
            histories[add(at)].is_of_phase = true;
}

struct lore_news lore_learn(const struct task *task, const struct segment *segment, bool was_costly,
                            bool is_fresh)
{
    struct lesson lesson = {
        .task = task, .segment = segment, .was_costly = was_costly, .is_fresh = is_fresh};
    bool was_watching = watch_is_on();
    if (!guard_run(learn, &lesson))
        lesson.new_pages = MAX_LORE_PAGES;
    if (lesson.stale_page)
        add_neighbours(lesson.stale_page);
    has_large_phases |= lesson.is_of_phase && lesson.new_pages > LORE_FEW_PAGES;
    blind_failures += lesson.was_blind && !lesson.is_of_phase;
    lore.no_blind_release = blind_failures >= BLIND_FAILURES;
    if (lesson.has_news)
        lore_publish();
    return (struct lore_news){lesson.new_pages,
                              lesson.has_news || (!was_watching && watch_is_on())};
}

void lore_note_phase(bool is_useful)
{
    last_phase = tasks;
    if (is_useful)
        return;
    shuns_phases = true;
    last_phase = 0;
    for (size_t i = 0; i < lore.count; i++)
        lore.pages[i].marks_phase = false;
    lore_publish();
}

bool lore_covers_phase(void)
{
    return !has_large_phases;
}

/* What was set once, on first use, differs from a worker's copy but then never changes. */
static bool acquit_settled(const void *argument)
{
    struct history *history = (struct history *)argument;
    struct lore_page *page = &lore.pages[history - histories];
    const unsigned char *now = (const unsigned char *)page->address;
    uint64_t changed[PAGE / 64] = {0}, remaining = 0;
    for (size_t i = 0; i < PAGE; i++)
        changed[i / 64] |= (uint64_t)(now[i] != history->contents[i]) << i % 64;
    for (size_t i = 0; i < PAGE / 64; i++)
        remaining |= changed[i] & page->suspects[i];
    /* A buffer that is being filled changes beside its known suspects. */
    if (remaining || !memcmp(now, history->contents, PAGE))
        for (size_t i = 0; i < PAGE / 64; i++)
            page->suspects[i] &= changed[i] | history->recent[i];
    return true;
}

static void forget_unconfirmed(void)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < lore.count; i++) {
        bool is_watched = watch_is_on_page(lore.pages[i].address);
        uint64_t last_used =
            max(histories[i].last_differed, histories[i].is_of_phase ? last_phase : 0);
        if (last_used < last_ageing && !is_watched)
            continue;
        lore.pages[kept] = lore.pages[i];
        histories[kept] = histories[i];
        if (!is_watched)
            memcpy(lore.pages[kept].suspects, histories[i].recent, sizeof histories[i].recent);
        memset(histories[kept++].recent, 0, sizeof histories[i].recent);
    }
    lore.count = kept;
    tactics_forget_lost_end();
    last_ageing = tasks;
    /* Learning a suspect again costs a task, so this is done less and less often. */
    age *= 2;
}

void lore_age(void)
{
    bool has_changed = ++tasks - last_ageing >= age;
    if (has_changed)
        forget_unconfirmed();
    for (struct history *history = histories; history < histories + lore.count; history++)
        if (history->on_trial_until == tasks &&
            !watch_is_on_page(lore.pages[history - histories].address))
            has_changed |= guard_run(acquit_settled, history);
    if (has_changed)
        lore_publish();
}

struct copying {
    struct correction *correction;
    uintptr_t page;
};

static bool copy_page(const void *argument)
{
    const struct copying *copying = argument;
    struct page_copy *copy = &copying->correction->pages[copying->correction->page_count];
    copy->address = copying->page;
    memcpy(copy->bytes, (const void *)copying->page, PAGE);
    copying->correction->page_count++;
    return true;
}

void lore_correct(struct correction *correction)
{
    correction->page_count = 0;
    for (size_t i = 0; i < lore.count; i++)
        guard_run(copy_page, &(struct copying){correction, lore.pages[i].address});
}
