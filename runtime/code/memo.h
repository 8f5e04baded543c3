/*
 * memo.h - ranges of addresses for which a stub needs no other check.
 *
 * Marks are only added while a segment goes on. So a stub that keeps coming back to
 * the same bytes can compare its address with the stretch that is marked already,
 * which costs far less than finding the page's alias and its marks.
 */
#ifndef BOP_CODE_MEMO_H
#define BOP_CODE_MEMO_H

#include "text.h"

/* An array can have a shared page at each end, and open ones between. */
enum { MEMO_RANGES = 3, MAX_MEMOS = 320 };

/* An access that starts at `start + n`, with n below `length`, is made at `to + n`. */
struct memo {
    struct memo_range {
        uintptr_t start, length, to;
    } ranges[MEMO_RANGES];
    uint32_t samples; /* in this era */
    bool is_listed;
};

/* Changes whenever memos are forgotten. */
extern uint64_t memo_era;

/* Memos are numbered from 1, and lie among the cells. */
static inline int memo_offset(int number)
{
    return -(int)ALIAS_TABLE_PREFIX + number * (int)sizeof(struct memo);
}

/* Returns 0 if there are no more. */
int memo_new(void);
/* Adds a stretch for accesses of `size` bytes. Returns false if the memo keeps falling short. */
bool memo_note(int number, struct stretch stretch, size_t size);

#endif
