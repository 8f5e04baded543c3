/*
 * lore.h - what home has learned from failed segments. It outlives any fork.
 *
 * A page that differed is sent with every correction. Bytes that instances
 * keep changing become suspects, which workers track exactly and cut before.
 */
#ifndef BOP_HOME_LORE_H
#define BOP_HOME_LORE_H

#include "schedule.h"

/* More new pages than this in one failure mean that the worker is stale all over. */
enum { LORE_FEW_PAGES = 40 };

struct lore_news {
    size_t pages; /* that had not differed before */
    bool is_any;  /* pages, suspects or words to watch */
};

/*
 * Learns from a segment whose bytes differ. If the worker `is_fresh` from its fork,
 * only the instances since then can have made the difference.
 */
struct lore_news lore_learn(const struct task *task, const struct segment *segment, bool was_costly,
                            bool is_fresh);
/* Before the first fork: notes what is likely to differ, so that the first task need not fail. */
void lore_guess(void);
/* A new phase has begun. If that is not useful to know, scouts stop reporting phases. */
void lore_note_phase(bool is_useful);
/* Whether a correction is likely to hold all that differs when one begins. */
bool lore_covers_phase(void);
/* Counts a finished task, and forgets what has long been of no use. */
void lore_age(void);
void lore_publish(void);
/* Copies the pages that workers may have wrong. */
void lore_correct(struct correction *correction);

#endif
