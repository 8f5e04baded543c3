#include "stack.h"

#include <string.h>

#include "journal.h"
#include "pages.h"
#include "report.h"

enum {
    STEP = 4 * PAGE,
    /* Stack that this many markers in a row find unused is closed again. */
    PATIENCE = 16,
};

/* The open part, which ends at the marker's page. */
static struct range *const fresh = &arch_quick_stack;
static uintptr_t marker_sp, lowest_end = UINTPTR_MAX;

bool stack_start(void)
{
    return map_ensure(flow_stack);
}

static void open_pages(struct range range)
{
    /* A frame that was here at an earlier marker may be needed again. */
    for (uintptr_t at = max(range.start, lowest_end); at < range.end; at += PAGE) {
        unsigned char old[PAGE];
        pages_peek(old, at, PAGE);
        journal_note(at, old, PAGE);
    }
    if (range.start < range.end)
        pages_make_fresh(range);
}

/* The stack is zeroed at each marker, so this is about as deep as it has been since. */
static uintptr_t deepest_use(void)
{
    const uint64_t *word = (const uint64_t *)fresh->start;
    while ((uintptr_t)word < fresh->end &&
           !(word[0] | word[1] | word[2] | word[3] | word[4] | word[5] | word[6] | word[7]))
        word += 8;
    return (uintptr_t)word;
}

static void move_to(uintptr_t end)
{
    uintptr_t start = max(end - STEP, flow_stack.start);
    if (fresh->end > end)
        pages_retire((struct range){max(fresh->start, end), fresh->end});
    if (!fresh->end || fresh->start >= end)
        *fresh = (struct range){end, end};
    open_pages((struct range){fresh->end, end});
    open_pages((struct range){start, fresh->start});
    *fresh = (struct range){min(start, fresh->start), end};
    lowest_end = min(lowest_end, end);
}

void stack_at_marker(uintptr_t sp)
{
    static unsigned unused_for;
    marker_sp = sp;
    if (round_down(sp, PAGE) != fresh->end)
        move_to(round_down(sp, PAGE));
    uintptr_t used = deepest_use(), needed = round_down(used, PAGE) - STEP;
    memset((void *)used, 0, fresh->end - used);
    unused_for = needed > fresh->start + STEP ? unused_for + 1 : 0;
    if (unused_for == PATIENCE) {
        pages_retire((struct range){fresh->start, needed});
        fresh->start = needed;
    }
}

bool stack_grow(uintptr_t address)
{
    if (address < flow_stack.start || address >= fresh->start)
        return false;
    uintptr_t start = max(round_down(address, PAGE) - STEP, flow_stack.start);
    open_pages((struct range){start, fresh->start});
    fresh->start = start;
    return true;
}

static bool is_fresh(uintptr_t address)
{
    return range_holds(*fresh, address);
}

static void report_from(enum record_kind kind, uintptr_t address)
{
    address = max(address, fresh->start);
    if (address < fresh->end)
        report_add(kind, READ_GUESSED, address, (const void *)address, fresh->end - address);
}

void stack_report_read(uintptr_t address)
{
    report_from(RECORD_READ, address);
}

void stack_report_written(const struct context *context, bool is_at_marker)
{
    /*
     * Anywhere but in the marker's own frame, a coroutine's frames may lie below the pointer. Where
     * a call pushes nothing, the top of a coroutine's stack can be just where that frame ends.
     */
    uintptr_t sp = context_sp(context), pushed = context_caller_sp(context) - sp;
    bool is_bare = sp <= marker_sp && sp + pushed >= marker_sp && (pushed || is_at_marker);
    uintptr_t lowest = is_bare ? sp : is_fresh(sp) ? min(sp, deepest_use()) : deepest_use();
    /* A frame that is reserved but untouched reaches further down than the open pages. */
    if (range_holds(flow_stack, sp) && sp < fresh->start)
        lowest = fresh->start;
    report_from(RECORD_WRITE, lowest - RED_ZONE);
}
