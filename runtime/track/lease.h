/*
 * lease.h - chooses how long pages stay open. Any choice is safe, since an open page counts as
 * read.
 */
#ifndef BOP_TRACK_LEASE_H
#define BOP_TRACK_LEASE_H

#include "schedule.h"

struct page;

/* Pages stay open for longer each time that they are wanted again at once. */
struct lease {
    uint32_t last_task; /* after which it closes */
    uint8_t level;
    bool is_repeated;
};

/* Counts tasks. */
extern uint32_t pages_task;

void lease_renew(struct lease *lease);
void lease_note_opening(size_t pages);
/* For a writable page that has just been settled. */
bool lease_outlasts_segment(struct page *page);

/* These come just after settling. The first closes pages whose lease has run out. */
void lease_expire(bool task_has_ended);
/* Closes what a scout has opened, if it is much. */
void lease_close_scouted(void);
/* Closes the pages that home has found to differ, and notes their suspects. */
void lease_learn(const struct lore *lore);

#endif
