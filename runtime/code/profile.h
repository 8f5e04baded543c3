/*
 * profile.h - what has been seen of an instruction's stub as it runs.
 */
#ifndef BOP_CODE_PROFILE_H
#define BOP_CODE_PROFILE_H

#include "os.h"

struct profile {
    int memo; /* its number, or 0 if it has never had one */
    bool uses_memo, was_stuck;
    uint64_t shared_memo; /* the last era in which its memo held shared bytes */
    uint64_t removed_ns;  /* when its stub was taken out, if it still is */
    uint16_t idle_runs, rescues, removals;
};

#endif
