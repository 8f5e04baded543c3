/*
 * access.c - tracks the accesses that faults and stubs bring, and opens pages where stubs are busy.
 */
#include "access.h"

#include "bits.h"
#include "bytes.h"
#include "chaos.h"
#include "events.h"
#include "pages.h"
#include "private.h"
#include "report.h"
#include "stack.h"
#include "touch.h"

enum {
    /* Samples in one segment that show a page to be hot: more accesses than it has bytes. */
    HOT_SAMPLES = 10,
    STUCK_SAMPLES = 100,
    /* One sample in this time means that stubs take a few percent of it. */
    SAMPLE_BORNE_NS = 25000,
    /* First reads of a shared page that cost more than opening it. */
    FIRST_READS = 64,
    MASKED_ACCESSES = 32,
    GATE_COST_NS = 40,
    COPY_COST_NS = 120, /* for each instruction */
};

static const struct memory tracked = {access_read, access_write};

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
    const struct mapping *mapping = touch_mapping(page, is_write);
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
        if (!touch_mapping(pages[i], access->writes))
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
        touch_release_if_overwritten(pages[0] - PAGE);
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

static bool is_within_page(const struct access *access)
{
    return access->address % PAGE + 64 - (size_t)__builtin_clzll(access->bytes) <= PAGE;
}

/* Hand-written assembly keeps tables beside its code, which may be patched. */
static bool read_code(struct context *context, uintptr_t address)
{
    struct instruction *instruction = code_fetch(context->pc);
    struct access access;
    if (!instruction || !code_access(instruction, context, &access) || !access.bytes ||
        !is_within_page(&access) || !page_mirror_code(round_down(address, PAGE)) ||
        !code_divert(instruction, context, address))
        return code_reveal(address);
    code_proceed(instruction, context, (uintptr_t)page_alias(access.address));
    return true;
}

bool access_fault(struct context *context, uintptr_t address, bool is_write)
{
    uintptr_t start = round_down(address, PAGE);
    const struct mapping *mapping = touch_mapping(address, is_write);
    if (!mapping || mapping->kind == MAPPING_TRUSTED)
        return mapping && read_code(context, address);
    if (stack_grow(address))
        return true;
    const struct page *page = page_at(start);
    if (is_write && page->marks_phase)
        worker_meet_phase();
    if (is_write)
        touch_note_update(start);
    else if (page->state == PAGE_CLOSED)
        worker_meet_unread(context);
    code_note_new_page();
    if (page->state == PAGE_CLOSED || (page->state == PAGE_READABLE && is_write))
        touch_first(context->pc, address, mapping, is_write);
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

/* Whether the segment is still writing new bytes of the page, and may go on to the rest. */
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
    if (map_find(first)->kind != MAPPING_TRUSTED)
        return run_in_stub(context, instruction, &access);
    bool is_mirrored = !access.writes && is_within_page(&access);
    code_proceed(instruction, context,
                 is_mirrored ? (uintptr_t)page_alias(access.address) : access.address);
    return true;
}
