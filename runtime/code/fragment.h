/*
 * fragment.h - what the files that build fragments and that watch them run have in common.
 */
#ifndef BOP_CODE_FRAGMENT_H
#define BOP_CODE_FRAGMENT_H

#include "copy.h"
#include "text.h"

enum { MAX_FRAGMENTS = 16384 };

struct fragment {
    uint8_t *start, *end;
    bool is_whole;         /* it was built with all its paths */
    bool is_settled;       /* its stubs are there to stay, and no longer count their runs */
    unsigned samples;      /* since it was last left or woken */
    unsigned stub_count;   /* in the whole worker, when it was built */
    unsigned idle_samples; /* in a row that met no shared page */
    uint64_t shared_memo;  /* the last era in which a stub of its remembered shared bytes */
    unsigned own_stubs, outdated_samples;
    unsigned reluctance;       /* to leave it, as a power of two */
    uint64_t idle_ns, left_ns; /* when it was seen to be idle, and then left */
    size_t copy_count;
    struct placed {
        struct instruction *instruction;
        uint8_t *start, *access, *push, *countdown;
        uint8_t *jumps[2]; /* to its successors, if it has any */
        uint8_t set_aside[COUNTDOWN_LENGTH];
        uint8_t spilled; /* the register that is in its cell at `access`, if any */
    } copies[];
};

extern struct fragment *fragments[MAX_FRAGMENTS];
extern size_t fragment_count;
/* The one that the last interrupted context was in, if any. */
extern struct fragment *fragment_interrupted;
extern unsigned stub_count;

/* fragment.c */
bool fragment_has_space(const struct module *module);
/* Builds one that holds `root`, and takes over the patches that lead into `old`. */
void fragment_build(struct instruction *root, const struct fragment *old, bool whole);
struct fragment *fragment_at(const uint8_t *pc);
bool fragment_holds(const struct fragment *fragment, const struct instruction *instruction);

/* sample.c */
/* The program has faulted at the instruction, on a shared page. */
void sample_note_return(struct instruction *instruction);

#endif
