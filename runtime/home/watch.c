#include "watch.h"

#include "events.h"
#include "guard.h"
#include "plan.h"

enum {
    MAX_WATCHED_WORDS = 8,
    /* Changes to a watched word, with no failure to confirm it, before it is let go. */
    WATCH_CREDIT = 12,
};

static struct watched {
    const uint64_t *word;
    uint64_t value, mask;
    unsigned credit;
} watched[MAX_WATCHED_WORDS];

void watch_add(uintptr_t address)
{
    const uint64_t *word = (const uint64_t *)round_down(address, sizeof *word);
    struct watched *slot = watched;
    for (struct watched *other = watched; other < watched + MAX_WATCHED_WORDS; other++)
        if (other->word == word || (slot->word != word && other->credit < slot->credit))
            slot = other;
    uint64_t mask = slot->word == word ? slot->mask : 0;
    *slot = (struct watched){word, *word, mask | UINT64_C(0xff) << address % 8 * 8, WATCH_CREDIT};
}

bool watch_is_on_page(uintptr_t page)
{
    for (size_t i = 0; i < MAX_WATCHED_WORDS; i++)
        if (watched[i].credit && round_down((uintptr_t)watched[i].word, PAGE) == page)
            return true;
    return false;
}

bool watch_is_on(void)
{
    for (size_t i = 0; i < MAX_WATCHED_WORDS; i++)
        if (watched[i].credit)
            return true;
    return false;
}

static bool is_unchanged(const void *argument)
{
    struct watched *slot = (struct watched *)argument;
    uint64_t old = slot->value;
    slot->value = *slot->word;
    return !((old ^ slot->value) & slot->mask);
}

bool watch_has_changed(void)
{
    bool changed = false;
    for (struct watched *slot = watched; slot < watched + MAX_WATCHED_WORDS; slot++)
        if (slot->credit && !guard_run(is_unchanged, slot)) {
            changed = true;
            EVENT(EVENT_DIFFERENCE,
                  (uintptr_t)slot->word + (unsigned)__builtin_ctzll(slot->mask) / 8, 1, true);
            slot->credit -= plan.is_speculating;
        }
    return changed;
}
