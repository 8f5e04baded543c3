#include "memo.h"

/* A stub that misses its memo this often in one era goes all over the place. */
enum { MOST_SAMPLES = 32 };

_Static_assert((MAX_MEMOS + 1) * sizeof(struct memo) + MAX_STUBS * sizeof(int32_t) - CELL_COUNTERS <
                   ALIAS_TABLE_PREFIX,
               "the memos and the counters fit");

uint64_t memo_era = 1;

static int memo_count;
/* Those that are not empty. */
static struct memo *listed[MAX_MEMOS];
static size_t listed_count;

int memo_new(void)
{
    return memo_count < MAX_MEMOS ? ++memo_count : 0;
}

bool memo_note(int number, struct stretch stretch, size_t size)
{
    struct memo *memo = (struct memo *)cell(memo_offset(number));
    if (!memo->is_listed)
        listed[listed_count++] = memo;
    memo->is_listed = true;
    /* The place of one that it has outgrown, or else a free one, or else the next in turn. */
    struct memo_range *range = &memo->ranges[memo->samples % MEMO_RANGES];
    for (struct memo_range *other = memo->ranges + MEMO_RANGES; other-- > memo->ranges;)
        if (!other->length || range_holds(stretch.range, other->start))
            range = other;
    *range = (struct memo_range){stretch.range.start,
                                 excess(stretch.range.end - stretch.range.start + 1, size),
                                 stretch.range.start + stretch.distance};
    return ++memo->samples < MOST_SAMPLES;
}

/* A signal's handler may call this while a stub is halfway, so only the lengths change. */
void code_forget(void)
{
    for (; listed_count; listed_count--) {
        struct memo *memo = listed[listed_count - 1];
        for (size_t i = 0; i < MEMO_RANGES; i++)
            memo->ranges[i].length = 0;
        memo->samples = 0;
        memo->is_listed = false;
    }
    memo_era++;
}
