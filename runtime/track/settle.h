/*
 * settle.h - turns the pages that are open or active into a segment's reads and writes.
 */
#ifndef BOP_TRACK_SETTLE_H
#define BOP_TRACK_SETTLE_H

#include <stdbool.h>

/*
 * Reports and journals all that was read and written since the last call. With
 * `share_written`, open pages that were changed become shared.
 */
void settle_pages(bool share_written);

#endif
