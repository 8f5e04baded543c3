/*
 * causes.c - puts each loss down to a cause.
 *
 * The policy stops speculating where that fails, so the losses in the log are a sample. Each cause
 * gets the share of the region's possible gain that it spoilt of the work that was tried.
 */
#include "causes.h"
#include "support/text.h"
#include "verdict.h"

#include <assert.h>
#include <math.h>
#include <string.h>

enum {
    /* A running total or a call costs a worker about this much in each instance. */
    SHORT_INSTANCE_NS = 2000,
    /* Starting workers and learning what instances share take about this long. */
    LITTLE_WORK_NS = 5000000,
    /* A stuck worker loses at least one task, and none is shorter than this. */
    SHORTEST_TASK_NS = 500000,
    /* A worker takes at most this many times as long to start as its fork took. */
    START_IN_FORKS = 3,
    /* In one task, less than this is what any loop touches. */
    MUCH_DATA = 32 << 10,
    MUCH_TRACKING_NS = 100000,
    MAX_BLAMED = 8,
};

/* Of the possible gain. Every loop loses a little while the runtime learns. */
static const double NEGLIGIBLE = 0.08;

/* Indices of causes that share a loss. */
struct blame {
    size_t causes[MAX_BLAMED], count;
};

struct process {
    uint32_t pid;
    struct memory memory;
    struct blame differing;    /* since the last loss */
    struct blame latest;       /* for the last failure, which voids the tasks after it */
    double lost_ns;            /* in the task in hand */
    struct blame worst;        /* for its greatest loss, */
    double worst_ns;           /* which is this */
    uint64_t fork_ns;          /* since its last task */
    bool is_unwatched;         /* the kernel does not tell which pages it writes */
    const struct event *stuck; /* a scout's stop that may be only the end of the loop */
};

struct inquiry {
    const struct log *log;
    const struct regions *regions;
    struct causes causes;
    double *tried_ns; /* for each region */
    struct process *processes;
    size_t process_count;
    bool has_obstacle;
    /* Of the event in hand. */
    struct process *process;
    const struct region *region;
};

/* Finds the cause that is like `wanted`, or adds that. All code between instances is one cause. */
static size_t cause_like(struct inquiry *inquiry, struct cause wanted)
{
    struct causes *causes = &inquiry->causes;
    wanted.region = inquiry->region;
    for (size_t i = 0; i < causes->count; i++) {
        const struct cause *cause = &causes->list[i];
        if (cause->kind == wanted.kind && cause->region == wanted.region &&
            text_equal(cause->object.family, wanted.object.family) &&
            text_equal(cause->object.owner, wanted.object.owner) &&
            (wanted.kind == CAUSE_BETWEEN || place_same_line(&cause->place, &wanted.place)))
            return i;
    }
    APPEND(causes->list, causes->count, wanted);
    return causes->count - 1;
}

static struct blame blame_on(struct inquiry *inquiry, struct cause cause)
{
    return (struct blame){{cause_like(inquiry, cause)}, 1};
}

static void charge(struct inquiry *inquiry, struct blame blame, double lost_ns)
{
    for (size_t i = 0; i < blame.count; i++) {
        assert(blame.causes[i] < inquiry->causes.count);
        inquiry->causes.list[blame.causes[i]].lost_ns += lost_ns / (double)blame.count;
    }
}

static void charge_kind(struct inquiry *inquiry, enum cause_kind kind, double lost_ns)
{
    charge(inquiry, blame_on(inquiry, (struct cause){.kind = kind}), lost_ns);
}

static double *tried_ns(const struct inquiry *inquiry)
{
    return &inquiry->tried_ns[inquiry->region - inquiry->regions->list];
}

static void add_place(struct places *places, struct place place)
{
    for (size_t i = 0; i < places->count; i++)
        if (place_same_line(&places->list[i], &place))
            return;
    if (places->count < MAX_PLACES)
        places->list[places->count++] = place;
}

static size_t dependence_at(struct inquiry *inquiry, const struct event *event, uintptr_t address)
{
    struct object object = memory_object(&inquiry->process->memory, event, address);
    size_t index = cause_like(inquiry, (struct cause){.kind = CAUSE_DEPENDENCE, .object = object});
    struct object *known = &inquiry->causes.list[index].object;
    if (!text_equal(known->name, object.name))
        known->name = known->family;
    return index;
}

static void note_access(struct inquiry *inquiry, const struct event *event)
{
    size_t index = dependence_at(inquiry, event, event->values[0]);
    struct cause *cause = &inquiry->causes.list[index];
    add_place(event->kind == EVENT_READ ? &cause->reads : &cause->writes,
              memory_place(&inquiry->process->memory, event));
}

static void note_stub(struct inquiry *inquiry, const struct event *event)
{
    size_t index = cause_like(inquiry, (struct cause){.kind = CAUSE_STUBS});
    struct cause *cause = &inquiry->causes.list[index];
    if (!cause->reads.count) {
        cause->neighbour = memory_object(&inquiry->process->memory, event, event->values[0]);
        cause->neighbour.name = cause->neighbour.name ? cause->neighbour.family : NULL;
    }
    add_place(&cause->reads, memory_place(&inquiry->process->memory, event));
}

static void blame_difference(struct inquiry *inquiry, struct blame *blame, size_t index)
{
    inquiry->causes.list[index].differences++;
    for (size_t i = 0; i < blame->count; i++)
        if (blame->causes[i] == index)
            return;
    if (blame->count < MAX_BLAMED)
        blame->causes[blame->count++] = index;
}

/* Only the ends of the range are known to differ. A change to watched data voids tasks at once. */
static void note_difference(struct inquiry *inquiry, const struct event *event)
{
    struct process *process = inquiry->process;
    bool is_watched = event->values[2];
    struct blame *blame = is_watched ? &process->latest : &process->differing;
    blame->count = is_watched ? 0 : blame->count;
    size_t first = dependence_at(inquiry, event, event->values[0]);
    size_t last = dependence_at(inquiry, event, event->values[0] + excess(event->values[1], 1));
    blame_difference(inquiry, blame, first);
    if (last != first)
        blame_difference(inquiry, blame, last);
}

static enum cause_kind kind_of_loss(enum verdict verdict, bool is_at_marker)
{
    switch (verdict) {
    case WRONG_PAGES:
    case WRONG_MAPPINGS:
    case WRONG_HEAP:
        return CAUSE_CHANGED_PAGES;
    case WRONG_CLOCK:
        return CAUSE_CLOCK;
    default:
        return is_at_marker && verdict != WRONG_BYTES ? CAUSE_CONTROL : CAUSE_CALL_RESULT;
    }
}

static void note_loss(struct inquiry *inquiry, const struct event *event)
{
    struct process *process = inquiry->process;
    struct blame blame = process->differing;
    process->differing.count = 0;
    bool is_at_marker = event->values[2];
    if (!blame.count)
        blame = blame_on(
            inquiry,
            (struct cause){.kind = kind_of_loss((enum verdict)event->values[0], is_at_marker)});
    double lost_ns = (double)event->values[1];
    charge(inquiry, blame, lost_ns);
    process->lost_ns += lost_ns;
    if (lost_ns > process->worst_ns) {
        process->worst = blame;
        process->worst_ns = lost_ns;
    }
}

static bool is_input(uint64_t call)
{
    return call == SYS_read || call == SYS_readv || call == SYS_pread64 || call == SYS_preadv ||
           call == SYS_recvfrom || call == SYS_recvmsg;
}

static struct blame blame_stop(struct inquiry *inquiry, const struct event *stop)
{
    static const enum cause_kind kinds[] = {
        [STOP_SYSTEM_CALL] = CAUSE_SYSTEM_CALL, [STOP_CLOCK] = CAUSE_CLOCK,
        [STOP_ACCESS] = CAUSE_ACCESS,           [STOP_INSTRUCTION] = CAUSE_INSTRUCTION,
        [STOP_ALLOCATION] = CAUSE_ALLOCATION,   [STOP_TOO_LARGE] = CAUSE_MEMORY,
        [STOP_TIMEOUT] = CAUSE_BETWEEN};
    if (stop->values[0] >= COUNT_OF(kinds))
        return (struct blame){0};
    struct cause cause = {.kind = kinds[stop->values[0]],
                          .detail = stop->values[1],
                          .is_between = log_is_scouts_stop(stop)};
    if (cause.kind == CAUSE_SYSTEM_CALL && is_input(cause.detail))
        cause.kind = CAUSE_INPUT;
    if (cause.kind != CAUSE_MEMORY)
        cause.place = memory_place(&inquiry->process->memory, stop);
    struct blame blame = blame_on(inquiry, cause);
    struct place *known = &inquiry->causes.list[blame.causes[0]].place;
    *known = known->depth ? *known : cause.place;
    return blame;
}

/* What a task cost although its work was adopted. */
static void charge_overheads(struct inquiry *inquiry, const struct event *task)
{
    const uint64_t *values = task->values;
    uint64_t running_ns = excess(values[TASK_ENDED], values[TASK_BEGAN]);
    const struct process *process = inquiry->process;
    charge_kind(
        inquiry, CAUSE_BETWEEN,
        (double)excess(values[TASK_SPENT_NS], running_ns + START_IN_FORKS * process->fork_ns));
    const struct event *tracking = log_note(inquiry->log, task, EVENT_TRACKING);
    /* A new worker's first task meets every page for the first time, whatever the program. */
    if (!tracking || process->fork_ns)
        return;
    double worth_ns = region_task_worth_ns(inquiry->region, inquiry->log, task);
    double slowed_ns = fmax((double)running_ns - worth_ns, 0);
    /* Stubs that are busy on no page in particular are spread over many. */
    size_t stubs = cause_like(inquiry, (struct cause){.kind = CAUSE_STUBS});
    if (inquiry->causes.list[stubs].reads.count && regions_task_is_on_stubs(inquiry->log, task))
        charge_kind(inquiry, CAUSE_STUBS, slowed_ns);
    else if (tracking->values[2] >= MUCH_DATA || tracking->values[0] >= MUCH_TRACKING_NS)
        charge_kind(inquiry, CAUSE_MEMORY, slowed_ns);
    if (tracking->values[2] >= MUCH_DATA)
        charge_kind(inquiry, process->is_unwatched ? CAUSE_UNWATCHED_MEMORY : CAUSE_MEMORY,
                    (double)values[TASK_OVERHEAD_NS]);
}

static void note_task(struct inquiry *inquiry, const struct event *task)
{
    struct process *process = inquiry->process;
    const uint64_t *values = task->values;
    double spent_ns = (double)values[TASK_SPENT_NS], work_ns = (double)values[TASK_WORK_NS];
    bool has_failed = process->lost_ns > (double)values[TASK_ADOPTED_NS];
    const struct event *stop = log_note(inquiry->log, task, EVENT_STOP);
    double claimed_ns = (double)values[TASK_INSTANCES] * region_instance_ns(inquiry->region);
    *tried_ns(inquiry) += stop ? fmax(spent_ns, claimed_ns) : spent_ns;
    if (has_failed)
        process->latest = process->worst;
    /* On stale data a worker can stop anywhere. */
    if (stop && !has_failed)
        process->latest = blame_stop(inquiry, stop);
    if (stop)
        charge(inquiry, process->latest, fmax(spent_ns, claimed_ns) - work_ns);
    else if (has_failed || (!values[TASK_WORK_NS] && process->latest.count))
        charge(inquiry, process->latest, fmax(spent_ns - work_ns, 0));
    else
        charge_overheads(inquiry, task);
    if (!stop && !has_failed && values[TASK_ADOPTED_NS])
        process->latest.count = 0;
    process->lost_ns = process->worst_ns = 0;
    process->fork_ns = 0;
}

/* A scout's stop counts once home has gone past it in the same region. */
static void review_stuck(struct inquiry *inquiry, const struct event *event)
{
    const struct event *stop = inquiry->process->stuck;
    if (!stop || event->lane || event->own_instance <= stop->own_instance)
        return;
    inquiry->process->stuck = NULL;
    if (event->own_site != stop->own_site || event->site != stop->site)
        return;
    double lost_ns = fmax(region_instance_ns(inquiry->region), SHORTEST_TASK_NS);
    charge(inquiry, blame_stop(inquiry, stop), lost_ns);
    *tried_ns(inquiry) += lost_ns;
}

/* A new process may be a fork, which has the modules of the one before and does not log them. */
static struct process *process_of(struct inquiry *inquiry, const struct event *event)
{
    for (size_t i = inquiry->process_count; i--;)
        if (inquiry->processes[i].pid == event->pid)
            return &inquiry->processes[i];
    struct process process = {.pid = event->pid};
    process.memory.image = inquiry->process ? inquiry->process->memory.image : NULL;
    APPEND(inquiry->processes, inquiry->process_count, process);
    return &inquiry->processes[inquiry->process_count - 1];
}

static void take_event(struct inquiry *inquiry, const struct event *event)
{
    struct process *process = inquiry->process = process_of(inquiry, event);
    if (event->kind == EVENT_MAPS) {
        process->memory.image = image_open(log_text(event));
        APPEND(inquiry->causes.images, inquiry->causes.image_count, process->memory.image);
    }
    memory_learn(&process->memory, event);
    inquiry->has_obstacle |= event->kind == EVENT_OBSTACLE;
    inquiry->region = regions_find(inquiry->regions, event);
    if (!inquiry->region || !process->memory.image)
        return;
    review_stuck(inquiry, event);
    switch ((enum event_kind)event->kind) {
    case EVENT_FORK:
        process->fork_ns = event->values[0];
        process->is_unwatched = !event->values[2];
        break;
    case EVENT_THRASHING:
        charge_kind(inquiry, CAUSE_MEMORY, (double)event->values[0]);
        *tried_ns(inquiry) += (double)event->values[0];
        break;
    case EVENT_READ:
    case EVENT_WRITE:
        note_access(inquiry, event);
        break;
    case EVENT_STUB:
        note_stub(inquiry, event);
        break;
    case EVENT_DIFFERENCE:
        note_difference(inquiry, event);
        break;
    case EVENT_LOSS:
        note_loss(inquiry, event);
        break;
    case EVENT_TASK:
        note_task(inquiry, event);
        break;
    case EVENT_STOP:
        memory_place(&inquiry->process->memory, event);
        if (log_is_scouts_stop(event))
            process->stuck = event;
        break;
    default:
        break;
    }
}

/* Turns a region's sample of losses into time, and voids the causes that hardly matter. */
static void extrapolate(struct inquiry *inquiry, unsigned workers)
{
    const struct region *region = inquiry->region;
    double possible_ns = region_work_ns(region) * workers / (workers + 1);
    double missed_ns = fmax(possible_ns - region_saved_ns(region), 0);
    double scale = possible_ns / fmax(*tried_ns(inquiry), 1);
    /* Whatever else goes wrong in such a region, curing it would gain nothing. */
    enum cause_kind overriding = region_work_ns(region) < LITTLE_WORK_NS ? CAUSE_LITTLE_WORK
                                 : region_instance_ns(region) < SHORT_INSTANCE_NS
                                     ? CAUSE_SHORT_INSTANCES
                                     : CAUSE_KINDS;
    /* Workers that were started and never began a task could not get ahead of home. */
    if (overriding == CAUSE_KINDS && region->fork_ns > 0 && *tried_ns(inquiry) == 0 &&
        !inquiry->has_obstacle)
        overriding = CAUSE_BETWEEN;
    if (overriding != CAUSE_KINDS)
        charge_kind(inquiry, overriding, INFINITY);
    for (size_t i = 0; i < inquiry->causes.count; i++) {
        struct cause *cause = &inquiry->causes.list[i];
        if (cause->region != region)
            continue;
        cause->lost_ns *= scale;
        /* Much differs just once, such as what a library sets up at its first call. */
        bool is_incidental = cause->differences == 1 && !cause->reads.count;
        /* The length of an instance includes the code after it, so that is short too. */
        is_incidental |= cause->kind == CAUSE_BETWEEN && overriding == CAUSE_SHORT_INSTANCES;
        if (is_incidental || fmin(cause->lost_ns, missed_ns) < NEGLIGIBLE * possible_ns)
            cause->lost_ns = 0;
        cause->rank = cause->lost_ns;
        cause->lost_ns = fmin(cause->lost_ns, missed_ns);
    }
}

static int compare_causes(const void *first, const void *second)
{
    const struct cause *a = first, *b = second;
    return (a->rank < b->rank) - (a->rank > b->rank);
}

struct causes causes_find(const struct log *log, const struct regions *regions)
{
    struct inquiry inquiry = {.log = log,
                              .regions = regions,
                              .tried_ns = allocated(calloc(regions->count + 1, sizeof(double)))};
    unsigned workers = 1;
    for (size_t i = 0; i < log->count; i++) {
        take_event(&inquiry, log->events[i]);
        workers = (unsigned)max(workers, log->events[i]->lane);
    }
    for (size_t i = 0; i < regions->count; i++) {
        inquiry.region = &regions->list[i];
        extrapolate(&inquiry, workers);
    }
    struct causes causes = inquiry.causes;
    if (causes.count)
        qsort(causes.list, causes.count, sizeof *causes.list, compare_causes);
    while (causes.count && !(causes.list[causes.count - 1].lost_ns > 0))
        causes.count--;
    free(inquiry.tried_ns);
    for (size_t i = 0; i < inquiry.process_count; i++)
        memory_free(&inquiry.processes[i].memory);
    free(inquiry.processes);
    return causes;
}

void causes_free(struct causes *causes)
{
    for (size_t i = 0; i < causes->image_count; i++)
        image_close(causes->images[i]);
    free(causes->images);
    free(causes->list);
}
