/*
 * flow.h - where the program is among its markers.
 *
 * Home and workers follow the same rules, so that they number instances alike
 * and pad the stack alike. A region can be left without its end marker, so
 * nesting is inferred from frames. A wrong inference only costs speed.
 */
#ifndef BOP_FLOW_H
#define BOP_FLOW_H

#include "arch/arch.h"

struct bop_site_;

enum { MAX_PADS = 6 };

struct flow {
    uint64_t instance;            /* how many outermost regions have begun */
    const struct bop_site_ *site; /* the last of them */
    uintptr_t frame;              /* its function's frame while it is open, or else 0 */
    uintptr_t caller;             /* the return address in that frame */
    uint32_t inner;               /* regions open inside it in the same frame */
    uint32_t gap_allocations;     /* since it ended */
    /* The region that was still open in this frame when the last one began. */
    const struct bop_site_ *unfinished;

    /* Functions on the stack that have been given a pad, outermost first. */
    struct pad {
        uintptr_t frame, sp;
    } pads[MAX_PADS];
    uint32_t pad_count;
    uint32_t pad_asked; /* the size of the pad that was just asked for, or 0 */
};

extern struct flow flow;

/* The main thread's stack, at its largest. */
extern struct range flow_stack;
/* In home. The limit can change. */
void flow_measure_stack(void);

bool flow_is_inner_site(const struct bop_site_ *site);
/* Notes that the last region turned out to lie inside another; returns whether that is news. */
bool flow_learn_nesting(void);
/* How much stack the marker should take before it asks again; 0 if none. */
unsigned long flow_pad(uintptr_t frame, uintptr_t sp);

/* Reads within one page of the program's stack. Set in a worker, where that is protected. */
extern void (*flow_peek)(void *to, uintptr_t address, size_t size);

static inline void flow_read_stack(void *to, uintptr_t address, size_t size)
{
    if (flow_peek)
        flow_peek(to, address, size);
    else
        __builtin_memcpy(to, (const void *)address, size);
}

static inline uintptr_t flow_caller_of(uintptr_t frame)
{
    uintptr_t caller;
    flow_read_stack(&caller, frame + sizeof caller, sizeof caller);
    return caller;
}

/* Markers on any stack but the main one count as nested, and so do nothing. */
static inline bool flow_is_nested(const struct bop_site_ *site, uintptr_t frame)
{
    if (frame == flow.frame)
        return site != flow.site && flow_is_inner_site(site);
    return !range_holds(flow_stack, frame) ||
           (frame < flow.frame && flow_caller_of(flow.frame) == flow.caller);
}

static inline void flow_begin_nested(uintptr_t frame)
{
    flow.inner += frame == flow.frame;
}

static inline void flow_begin(const struct bop_site_ *site, uintptr_t frame)
{
    flow.unfinished = frame == flow.frame && site != flow.site ? flow.site : NULL;
    flow.instance++;
    flow.site = site;
    flow.frame = frame;
    flow.caller = flow_caller_of(frame);
    flow.inner = 0;
}

/* Whether an end marker in `frame` ends the outermost region. */
static inline bool flow_is_ending(uintptr_t frame)
{
    return flow.frame && (frame > flow.frame || (frame == flow.frame && !flow.inner));
}

static inline void flow_end(uintptr_t frame)
{
    if (flow_is_ending(frame)) {
        flow.frame = 0;
        flow.gap_allocations = 0;
    } else if (frame == flow.frame) {
        flow.inner--;
    }
}

#endif
