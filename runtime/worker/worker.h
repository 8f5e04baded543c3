/*
 * worker.h - the parts of a worker, as they see each other.
 *
 * All of this runs with the program's memory protected: it may call nothing in
 * the C library, and does no floating-point arithmetic.
 */
#ifndef BOP_WORKER_H
#define BOP_WORKER_H

#include "events.h"
#include "hooks.h"
#include "inheritance.h"
#include "track/private.h"

enum mode {
    SCOUTING,  /* on the way to an instance: only a guess at its starting state */
    RECORDING, /* in a segment */
    GUESSING,  /* between two segments, working out what a call would do in home */
};

enum { SHARE_WHOLE = 1024, TICK_NS = 4000000 };

struct worker {
    enum mode mode;
    struct lane *lane;
    struct claim *claim; /* the one in hand, or NULL */
    uint64_t target;     /* a scout skips the instances before this one unasked */
    uint32_t epoch;
    uint32_t cautious_until; /* in tasks */
    volatile bool is_kicked;
    unsigned stub_share; /* of recent time in segments, in SHARE_WHOLEs */
};

extern struct worker worker;

/* How a guess turned out. */
enum guess { GUESSED, MUST_WAIT, NO_GUESS };

/* confine.c */
bool confine_signals(void);
bool confine_calls(void);

/* events.c */
void worker_on_signal(int number, siginfo_t *info, void *frame);
struct quick {
    uintptr_t result;
    bool is_done;
};
struct quick worker_quick(uintptr_t first, uintptr_t second, enum hook hook, uintptr_t sp);
void worker_event(struct context *context, int event, enum hook hook);
/* Leaves the function that was just entered. */
void worker_return(struct context *context, uintptr_t result);

/* markers.c */
struct quick markers_quick(enum hook hook, uintptr_t site, uintptr_t frame, uintptr_t sp);
void markers_begin(struct context *context);
void markers_end(struct context *context);

/* task.c */
/* Decides what to do with the instance whose begin marker has just returned. */
void task_arrive(struct context *context);
/* Whether home has asked for anything. */
bool task_is_wanted(void);
/* Does what home asks. `context` is the program's own; this may go elsewhere instead. */
void task_heed(struct context *context);
/* Under chaos, may cut the segment or end the task here. */
void task_meddle(struct context *context);
/* Ends the instance here, and goes on to the next. */
_Noreturn void task_leave_end_to_home(struct context *context);
/* Ends the task just before something that a worker cannot do, and goes elsewhere. */
_Noreturn void task_refuse(struct context *context, enum stop_cause cause, uint64_t detail);
/* Drops any open segment, ends the task, and goes elsewhere. */
_Noreturn void task_abandon(void);
/* Ends the segment at a call between regions, which home will make itself, and goes on scouting. */
void task_leave_gap_to_home(struct context *context, bool at_call);
/* Sleeps until home has news since `seen`, and then heeds it. */
void task_wait(struct context *context, uint32_t seen);

/* claim.c */
bool claim_next(void);
bool claim_is_called_in(void);
/* Publishes the segments that are complete, and lets go of the claim. */
void claim_finish(void);
void claim_sleep(uint32_t seen);
void claim_ask_home(void);

/* record.c */
void record_begin(struct context *context, enum joint start);
/* Ends the segment before the instruction at `context`. Returns NULL if it was too large. */
struct segment *record_end(struct context *context, enum joint end, bool at_call);
/* Ends the segment and begins another. */
void record_cut(struct context *context);
/* Ends a stretch that is not recorded, or drops the open segment. */
void record_nothing(void);
/* Time between these does not count as the program's work, nor does `earlier_ns` before them. */
void record_pause(uint64_t earlier_ns);
void record_resume(void);
/* Whether the open segment began at a marker, and so may run on through more instances. */
bool record_can_run_on(void);

/* checkpoint.c */
void checkpoint_take(struct context *context);
/* Drops those that can no longer be wanted, now that home has reached `instance`. */
void checkpoint_prune(uint64_t instance);
/* Goes back to the latest one at or before `instance`. Other memory may be left as it is. */
void checkpoint_restore(struct context *context, uint64_t instance, bool stack_only);
/* Makes the state at a marker home's, and the only checkpoint. */
void checkpoint_correct(struct context *context);

/* calls.c */
void calls_system(struct context *context);
void calls_output(struct context *context, enum hook hook);
void calls_output_returned(struct context *context);
void calls_watched(struct context *context, enum hook hook);
void calls_clock(struct context *context, enum hook hook);

/* allocator.c */
struct quick allocator_quick(enum hook hook, uintptr_t first, uintptr_t second);
void allocator_call(struct context *context, enum hook hook);

/* clocks.c */
void clocks_begin_task(void);
bool clocks_has(long number);
/* Reads a clock, if `number` is a system call that does. */
enum guess clocks_read(long number, const uintptr_t *arguments, long *result);

#endif
