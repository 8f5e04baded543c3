/*
 * written.h - asks the kernel which pages home has written since the fork.
 *
 * It uses asynchronous userfaultfd write protection and PAGEMAP_SCAN, from
 * Linux 6.7. Without them nothing is watched, and all reads go by value.
 */
#ifndef BOP_HOME_WRITTEN_H
#define BOP_HOME_WRITTEN_H

#include "os.h"

/* Whether any inherited mapping is large enough to be worth watching. */
bool written_is_worth_watching(void);
/*
 * Fills in the inherited list of watched pages. Returns a descriptor that some
 * process must keep open for as long as they are watched, or a negative number.
 * `uffd` is the one that it last returned; if that is not to be had, no copy may still be open.
 */
int written_watch(int uffd);
/* Whether part of `range` may be in a mapping that is watched, as long as workers live. */
bool written_is_watching(struct range range);
/* False if any of `range` has been written, discarded or unmapped, or if that is not known. */
bool written_none(struct range range);
/* Leaves pages that home writes during a loop out of the next few watches. */
void written_expect(struct range range);
/* Likewise, after a segment has failed on written pages, all that look likely to do it again. */
void written_learn(bool in_first_task);
/* The program has pages that a fork does not inherit intact. */
void written_disable(void);

#endif
