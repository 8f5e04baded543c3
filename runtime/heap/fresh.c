#include "fresh.h"

#include <string.h>

#include "bits.h"
#include "classes.h"
#include "track/access.h"
#include "track/bytes.h"
#include "track/pages.h"
#include "track/private.h"
#include "track/report.h"

enum {
    SMALL_CLASSES = 36,
    LARGEST_BLOCK = 256 << 20,
    MAX_OLD_FREES = 512,
};

enum unit_state {
    UNIT_CLOSED, /* free, and protected */
    UNIT_OPEN,   /* free */
    UNIT_SMALL,
    UNIT_LARGE, /* the first of a block's units */
    UNIT_TAIL,
    UNIT_HOLES, /* home's, and tracked like any memory, but with free blocks lent to us */
    UNIT_HOMES,
};

struct unit {
    struct unit *next; /* with a free block of the same class */
    uintptr_t address;
    uint32_t block_size, inverse, live, word, words;
    uint8_t class;
    bool is_quick; /* it has small, fresh blocks, and is listed as touched */
    bool is_available, is_touched, has_memory;
    uint64_t vacant[SPAN_WORDS];
    uint64_t vacant_before[SPAN_WORDS]; /* at the segment's start */
};

static unsigned arena;
static uintptr_t base;
static struct unit *units;
static uint8_t *states;
static size_t extent, lowest_free;
static struct unit *available[SMALL_CLASSES];
/* Units that the segment has allocated from. */
static struct unit **touched;
static size_t touched_count;
static uintptr_t old_frees[MAX_OLD_FREES];
static size_t old_free_count;

void fresh_start(unsigned index)
{
    arena = index;
    base = unit_address(arena, 0);
    units = private_reserve(ARENA_UNITS * sizeof *units);
    states = private_allocate(ARENA_UNITS);
    touched = private_allocate(ARENA_UNITS * sizeof(struct unit *));
    extent = span_extent(arena);
    for (size_t i = 0; i < extent; i++)
        if (span_table(arena)[i].block_size)
            states[i] = UNIT_HOMES;
}

static void touch(struct unit *unit)
{
    if (!unit->is_touched)
        touched[touched_count++] = unit;
    unit->is_touched = true;
    unit->is_quick = states[unit - units] == UNIT_SMALL;
}

static void make_available(struct unit *unit)
{
    unit->next = available[unit->class];
    available[unit->class] = unit;
    unit->is_available = true;
}

static void set_up(size_t index, uint32_t block_size, const uint64_t *taken)
{
    struct unit *unit = &units[index];
    size_t capacity = UNIT / block_size;
    unit->address = base + index * UNIT;
    unit->block_size = block_size;
    unit->inverse = UINT32_MAX / block_size + 1;
    unit->class = (uint8_t)size_class(block_size);
    unit->live = unit->word = 0;
    unit->words = (uint32_t)(capacity + 63) / 64;
    memset(unit->vacant, 0, sizeof unit->vacant);
    bits_set(unit->vacant, 0, capacity);
    for (size_t i = 0; taken && i < SPAN_WORDS; i++)
        unit->vacant[i] &= ~taken[i];
    memcpy(unit->vacant_before, unit->vacant, sizeof unit->vacant);
    make_available(unit);
}

static void take_empty_offers(void)
{
    struct span_offers *offers = &schedule->lanes[arena].offers;
    for (; offers->empty_taken != offers->empty_made; offers->empty_taken++) {
        struct empty_offer offer = offers->empty[offers->empty_taken % MAX_EMPTY_OFFERS];
        for (size_t i = offer.unit; i < min((size_t)offer.unit + offer.count, extent); i++)
            if (states[i] == UNIT_HOMES)
                states[i] = UNIT_CLOSED;
        lowest_free = min(lowest_free, offer.unit);
    }
}

static void take_sparse_offers(void)
{
    struct span_offers *offers = &schedule->lanes[arena].offers;
    for (; offers->sparse_taken != offers->sparse_made; offers->sparse_taken++) {
        const struct sparse_offer *offer =
            &offers->sparse[offers->sparse_taken % MAX_SPARSE_OFFERS];
        if (offer->unit < extent && states[offer->unit] == UNIT_HOMES && offer->block_size &&
            offer->block_size <= LARGEST_SMALL) {
            states[offer->unit] = UNIT_HOLES;
            set_up(offer->unit, offer->block_size, offer->blocks);
        }
    }
}

/* Opens the lowest run of `count` free units, and returns its index; ARENA_UNITS if none. */
static size_t take_units(size_t count)
{
    bytes_in_flux = inheritance.allocator_data;
    take_empty_offers();
    while (lowest_free < extent && states[lowest_free] > UNIT_OPEN)
        lowest_free++;
    size_t first = lowest_free;
    for (size_t at = first; at < first + count && at < extent; at++)
        if (states[at] > UNIT_OPEN)
            first = at + 1;
    size_t end = first + count;
    if (end > ARENA_UNITS || private_footprint + count * UNIT > inheritance.memory_limit ||
        (end > extent && !map_ensure((struct range){base + extent * UNIT, base + end * UNIT})))
        return ARENA_UNITS;
    extent = max(extent, end);
    for (size_t at = first, from = first; at < end; at++) {
        if (states[at] == UNIT_OPEN)
            from = at + 1;
        else if (at + 1 == end || states[at + 1] == UNIT_OPEN)
            pages_make_fresh((struct range){base + from * UNIT, base + (at + 1) * UNIT});
        /* A span of small blocks is often only touched at its start. */
        private_footprint += units[at].has_memory ? 0 : count > 1 ? UNIT : UNIT / 4;
        units[at].has_memory = true;
        states[at] = UNIT_TAIL;
    }
    return first;
}

static __attribute__((noinline)) uintptr_t allocate_large(size_t size)
{
    size_t index = size <= LARGEST_BLOCK ? take_units(span_units(size)) : ARENA_UNITS;
    if (index == ARENA_UNITS)
        return 0;
    struct unit *unit = &units[index];
    states[index] = UNIT_LARGE;
    unit->address = base + index * UNIT;
    unit->block_size = (uint32_t)round_up(size, PAGE);
    unit->live = 1;
    touch(unit);
    return unit->address;
}

static size_t index_of(const struct unit *unit)
{
    return (unit->address - base) / UNIT;
}

/* The unit's current word must have a free block. */
static uintptr_t take_block(struct unit *unit)
{
    uint64_t word = unit->vacant[unit->word];
    unit->vacant[unit->word] = word & (word - 1);
    unit->live++;
    return unit->address +
           (size_t)(unit->word * 64 + (unsigned)__builtin_ctzll(word)) * unit->block_size;
}

static __attribute__((noinline)) uintptr_t allocate_small(unsigned class)
{
    for (;;) {
        struct unit *unit = available[class];
        if (!unit) {
            size_t index = take_units(1);
            if (index == ARENA_UNITS)
                return 0;
            states[index] = UNIT_SMALL;
            set_up(index, (uint32_t)class_size(class), NULL);
            continue;
        }
        touch(unit);
        while (unit->word + 1 < unit->words && !unit->vacant[unit->word])
            unit->word++;
        if (unit->vacant[unit->word]) {
            uintptr_t block = take_block(unit);
            /* A hole's old contents differ in home, and string functions read past the end. */
            return unit->is_quick || access_zero(block, unit->block_size) ? block : 0;
        }
        available[class] = unit->next;
        unit->is_available = false;
    }
}

uintptr_t fresh_allocate(size_t size)
{
    if (size > LARGEST_SMALL)
        return allocate_large(size);
    struct unit *unit = available[size_class(size)];
    return unit && unit->is_quick && unit->vacant[unit->word] ? take_block(unit)
                                                              : allocate_small(size_class(size));
}

uintptr_t fresh_allocate_zeroed(size_t size)
{
    uintptr_t block = fresh_allocate(size);
    if (block && states[(block - base) / UNIT] != UNIT_HOLES)
        memset((void *)block, 0, size);
    return block;
}

uintptr_t fresh_allocate_aligned(size_t alignment, size_t size)
{
    if (!alignment || alignment & (alignment - 1) || alignment > UNIT)
        return 0;
    size = max(size, alignment);
    /* Blocks whose size is a power of two are aligned to it. */
    if (alignment > 16 && size <= LARGEST_SMALL)
        size = (size_t)2 << (63 - __builtin_clzl(size - 1));
    return fresh_allocate(size);
}

/* The number of `block` in its unit, if this segment allocated it; or else -1. */
static int find_own(uintptr_t block, struct unit **found)
{
    size_t index = (block - base) / UNIT;
    if (index >= extent)
        return -1;
    struct unit *unit = *found = &units[index];
    uint32_t offset = block % UNIT;
    if (states[index] == UNIT_LARGE)
        return offset ? -1 : 0;
    if (states[index] != UNIT_SMALL && states[index] != UNIT_HOLES)
        return -1;
    uint32_t number = (uint32_t)((uint64_t)offset * unit->inverse >> 32);
    return number * unit->block_size == offset && bits_test(unit->vacant_before, number) &&
                   !bits_test(unit->vacant, number)
               ? (int)number
               : -1;
}

size_t fresh_block_size(uintptr_t block)
{
    struct unit *unit;
    if (find_own(block, &unit) >= 0)
        return unit->block_size;
    size_t index = (block - base) / UNIT;
    if (index >= extent || !units[index].block_size)
        return 0;
    /* The size of an older block is home's to say, so it is read like any other data. */
    report_add(RECORD_READ, READ_GUESSED, (uintptr_t)&span_table(arena)[index].block_size,
               &units[index].block_size, sizeof(uint32_t));
    return units[index].block_size;
}

static void report_old_frees(void)
{
    if (old_free_count)
        report_add(RECORD_FREE, 0, 0, old_frees, old_free_count * sizeof *old_frees);
    old_free_count = 0;
}

static void free_large(struct unit *unit)
{
    size_t index = index_of(unit);
    memset(states + index, UNIT_OPEN, span_units(unit->block_size));
    lowest_free = min(lowest_free, index);
    unit->live = 0;
}

static void free_small(struct unit *unit, uint32_t number)
{
    unit->vacant[number / 64] |= UINT64_C(1) << number % 64;
    unit->word = (uint32_t)min(unit->word, number / 64);
    unit->live--;
    if (!unit->is_available)
        make_available(unit);
}

static __attribute__((noinline)) void free_any(uintptr_t block)
{
    struct unit *unit;
    int number = find_own(block, &unit);
    if (number < 0) {
        if (old_free_count == MAX_OLD_FREES)
            report_old_frees();
        old_frees[old_free_count++] = block;
    } else if (unit->block_size > LARGEST_SMALL) {
        free_large(unit);
    } else {
        free_small(unit, (uint32_t)number);
    }
}

void fresh_free(uintptr_t block)
{
    size_t index = (block - base) / UNIT;
    struct unit *unit = index < extent && units[index].is_quick ? &units[index] : NULL;
    uint32_t number = unit ? (uint32_t)(block % UNIT * unit->inverse >> 32) : 0;
    if (unit && !bits_test(unit->vacant, number))
        free_small(unit, number);
    else
        free_any(block);
}

static void withdraw(struct unit *unit)
{
    struct unit **link = &available[unit->class];
    while (unit->is_available && *link != unit)
        link = &(*link)->next;
    if (unit->is_available)
        *link = unit->next;
    unit->is_available = false;
}

/* Whole pages go to home, so that a later segment which reads one finds it the same. */
static void report_contents(const struct unit *unit, const struct span_change *change)
{
    uint64_t pages = 0;
    for (struct range run = {0, 0};
         bits_next_run(change->allocated, (size_t)unit->words * 64, &run);)
        bits_set(&pages, run.start * unit->block_size / PAGE,
                 round_up(run.end * unit->block_size, PAGE) / PAGE);
    for (struct range run = {0, 0}; bits_next_run(&pages, UNIT / PAGE, &run);)
        pages_hand_over(
            (struct range){unit->address + run.start * PAGE, unit->address + run.end * PAGE});
}

static void hand_over(struct unit *unit)
{
    size_t index = index_of(unit), size = span_units(unit->block_size) * UNIT;
    struct span_change change = {.block_size = unit->block_size,
                                 .fills_holes = states[index] == UNIT_HOLES};
    bool is_large = states[index] == UNIT_LARGE, is_full = true;
    change.allocated[0] = is_large;
    for (size_t i = 0; !is_large && i < SPAN_WORDS; i++) {
        change.allocated[i] = unit->vacant_before[i] & ~unit->vacant[i];
        change.avoided[i] = ~unit->vacant_before[i];
        unit->vacant_before[i] = unit->vacant[i];
        is_full &= !unit->vacant[i];
        if (change.allocated[i]) {
            size_t end = 64 * i + 64 - (size_t)__builtin_clzll(change.allocated[i]);
            change.resident = (uint32_t)round_up(end * unit->block_size, PAGE);
        }
    }
    change.gives_back = is_full || !change.fills_holes;
    report_add(RECORD_SPAN, 0, unit->address, &change, sizeof change);
    unit->live = 0;
    if (is_large)
        pages_hand_over((struct range){unit->address, unit->address + unit->block_size});
    else if (!change.fills_holes)
        report_contents(unit, &change);
    if (!change.gives_back)
        return;
    withdraw(unit);
    memset(states + index, UNIT_HOMES, size / UNIT);
    if (!change.fills_holes)
        pages_retire((struct range){unit->address, unit->address + size});
}

static void take_back(struct unit *unit)
{
    if (unit->block_size > LARGEST_SMALL) {
        free_large(unit);
        return;
    }
    memcpy(unit->vacant, unit->vacant_before, sizeof unit->vacant);
    unit->live = unit->word = 0;
    if (!unit->is_available)
        make_available(unit);
}

size_t fresh_pages_in_use(void)
{
    size_t bytes = 0;
    for (size_t i = 0; i < touched_count; i++)
        bytes += (size_t)touched[i]->live * touched[i]->block_size;
    return bytes / PAGE;
}

void fresh_settle(void)
{
    report_old_frees();
    for (size_t i = 0; i < touched_count; i++) {
        struct unit *unit = touched[i];
        enum unit_state state = states[index_of(unit)];
        unit->is_touched = unit->is_quick = false;
        /* Holes must be free in home even if nothing is left in them. */
        if (state != UNIT_HOLES && (!unit->live || (state != UNIT_SMALL && state != UNIT_LARGE)))
            continue;
        if (report_is_open())
            hand_over(unit);
        else
            take_back(unit);
    }
    touched_count = 0;
    take_sparse_offers();
}
