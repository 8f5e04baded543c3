#include "span.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/single_threaded.h>

#include "schedule.h"
#include "settings.h"

enum {
    GROWTH = 64, /* units */
    /* Fresh pages are faster than holes, so this much may go to waste before holes are filled. */
    ALLOWED_WASTE = 4 << 20,
    SEARCH_LENGTH = 64,
    /* A larger block's memory goes back to the kernel when it is freed. */
    KEPT_UNITS = 64,
};

_Static_assert(ARENA_UNITS * sizeof(struct span) <= SPAN_TABLE_SIZE, "the table fits");

static struct arena {
    size_t extent, search_at;
} arenas[MAX_WORKERS];
/* Over all spans of small blocks. */
static size_t resident_bytes, live_bytes;

struct place {
    unsigned arena;
    size_t unit;
    struct span *span;
};

static struct place place_of(uintptr_t address)
{
    unsigned arena = (unsigned)((address - PLOTS_BASE) / PLOT_SIZE);
    size_t unit = (address - unit_address(arena, 0)) / UNIT;
    return (struct place){arena, unit, span_table(arena) + unit};
}

size_t span_extent(unsigned arena)
{
    return arenas[arena].extent;
}

bool span_owns(uintptr_t address)
{
    if (address - PLOTS_BASE >= MAX_WORKERS * PLOT_SIZE)
        return false;
    struct place place = place_of(address);
    return place.unit < arenas[place.arena].extent;
}

static bool extend(unsigned arena, size_t needed)
{
    size_t old = arenas[arena].extent, new = round_up(needed, GROWTH);
    if (needed <= old)
        return true;
    uintptr_t from = round_up((uintptr_t)(span_table(arena) + old), PAGE);
    uintptr_t to = round_up((uintptr_t)(span_table(arena) + new), PAGE);
    if (new > ARENA_UNITS || !os_map_at(from, to - from, PROT_READ | PROT_WRITE))
        return false;
    if (!os_map_at(unit_address(arena, old), (new - old) * UNIT, PROT_READ | PROT_WRITE)) {
        OS(munmap, from, to - from);
        return false;
    }
    arenas[arena].extent = new;
    return true;
}

bool span_check(uintptr_t address, const struct span_change *change)
{
    struct place place = place_of(address);
    size_t count = span_units(change->block_size);
    if (!extend(place.arena, place.unit + count))
        return false;
    if (change->fills_holes) {
        uint64_t clash = 0;
        for (size_t i = 0; i < SPAN_WORDS; i++)
            clash |= place.span->blocks[i] & ~change->avoided[i];
        return place.span->is_lent && place.span->block_size == change->block_size && !clash;
    }
    for (size_t i = 0; i < count; i++)
        if (place.span[i].block_size)
            return false;
    return true;
}

static struct span_offers *offers_to(unsigned arena)
{
    return schedule && __libc_single_threaded && arena < schedule->lane_count
               ? &schedule->lanes[arena].offers
               : NULL;
}

static void offer_empty(struct place place, size_t count)
{
    struct span_offers *offers = offers_to(place.arena);
    if (!offers || offers->empty_made - offers->empty_taken >= MAX_EMPTY_OFFERS)
        return;
    offers->empty[offers->empty_made % MAX_EMPTY_OFFERS] =
        (struct empty_offer){(uint32_t)place.unit, (uint32_t)count};
    offers->empty_made++;
}

static void release_if_empty(struct place place)
{
    struct span *span = place.span;
    if (span->live || span->is_lent)
        return;
    size_t count = span_units(span->block_size);
    resident_bytes -= span->resident;
    span->resident = 0;
    for (size_t i = 0; i < count; i++)
        span[i].block_size = 0;
    if (count > KEPT_UNITS)
        OS(madvise, unit_address(place.arena, place.unit), count * UNIT, MADV_DONTNEED);
    offer_empty(place, count);
}

static bool is_sparse(const struct span *span, uint32_t block_size)
{
    return span->block_size == block_size && !span->is_lent &&
           (size_t)span->live * block_size <= span->resident / 2;
}

/* Lends the worker a sparse span of the size that it has just taken fresh pages for. */
static void offer_holes(struct place fresh)
{
    struct span_offers *offers = offers_to(fresh.arena);
    if (!offers || offers->sparse_made - offers->sparse_taken >= MAX_SPARSE_OFFERS)
        return;
    struct arena *arena = &arenas[fresh.arena];
    uint32_t block_size = fresh.span->block_size;
    struct span *table = span_table(fresh.arena), *found = fresh.span;
    for (size_t i = 0; i < SEARCH_LENGTH && !is_sparse(found, block_size); i++)
        found = &table[arena->search_at++ % arena->extent];
    if (!is_sparse(found, block_size))
        return;
    struct sparse_offer *offer = &offers->sparse[offers->sparse_made % MAX_SPARSE_OFFERS];
    offer->unit = (uint32_t)(found - table);
    offer->block_size = block_size;
    memcpy(offer->blocks, found->blocks, sizeof offer->blocks);
    found->is_lent = true;
    offers->sparse_made++;
}

void span_apply(uintptr_t address, const struct span_change *change)
{
    struct place place = place_of(address);
    struct span *span = place.span;
    uint32_t added = 0;
    for (size_t i = 0; i < SPAN_WORDS; i++) {
        span->blocks[i] |= change->allocated[i];
        added += change->allocated[i] ? (uint32_t)__builtin_popcountll(change->allocated[i]) : 0;
    }
    span->live += added;
    span->block_size = change->block_size;
    for (size_t i = 1; i < span_units(change->block_size); i++)
        span[i].block_size = SPAN_TAIL;
    if (change->block_size > LARGEST_SMALL)
        return;

    live_bytes += (size_t)added * change->block_size;
    resident_bytes += excess(change->resident, span->resident);
    span->resident = (uint32_t)max(span->resident, change->resident);
    if (change->fills_holes)
        span_discard(address, change);
    else if (resident_bytes > ALLOWED_WASTE + live_bytes + live_bytes / 2)
        offer_holes(place);
}

void span_discard(uintptr_t address, const struct span_change *change)
{
    struct place place = place_of(address);
    if (!change->fills_holes) {
        offer_empty(place, span_units(change->block_size));
    } else if (change->gives_back && place.span->is_lent) {
        place.span->is_lent = false;
        release_if_empty(place);
    }
}

void span_recall_all(void)
{
    for (unsigned arena = 0; arena < MAX_WORKERS; arena++)
        for (size_t unit = 0; unit < arenas[arena].extent; unit++) {
            struct place place = {arena, unit, span_table(arena) + unit};
            if (place.span->is_lent) {
                place.span->is_lent = false;
                release_if_empty(place);
            }
        }
}

size_t span_block_size(uintptr_t block)
{
    return place_of(block).span->block_size;
}

static void free_block(uintptr_t block)
{
    struct place place = place_of(block);
    struct span *span = place.span;
    uint32_t offset = block % UNIT, index = offset / (uint32_t)max(span->block_size, 1);
    uint64_t bit = UINT64_C(1) << index % 64;
    /* Like the C library, stop a program that frees a block twice. */
    if (span->block_size <= SPAN_TAIL || index * span->block_size != offset ||
        !(span->blocks[index / 64] & bit))
        abort();
    span->blocks[index / 64] ^= bit;
    span->live--;
    if (span->block_size <= LARGEST_SMALL)
        live_bytes -= span->block_size;
    release_if_empty(place);
}

/* With threads no span is used again, so no record is kept, and no lock that a fork could copy. */
void span_free(uintptr_t block)
{
    size_t count = span_units(span_block_size(block));
    if (__libc_single_threaded)
        free_block(block);
    else if (count > KEPT_UNITS)
        OS(madvise, block, count * UNIT, MADV_DONTNEED);
}
