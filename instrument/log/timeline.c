/*
 * timeline.c - home is a process in the trace, and its lanes are threads.
 *
 * A trace can have a million events, so each is written as soon as it is made.
 */
#include "timeline.h"
#include "support/text.h"

struct timeline {
    const struct log *log;
    FILE *out;
    uint64_t origin_ns;
    json_t *lanes;   /* the set of those that have been named */
    json_t *regions; /* their names, by site */
    bool has_events;
};

enum { KEY_SIZE = 32 };

static void put(struct timeline *timeline, json_t *event)
{
    fputs(timeline->has_events ? ",\n" : "\n", timeline->out);
    timeline->has_events = true;
    json_dumpf(allocated(event), timeline->out, JSON_COMPACT | JSON_REAL_PRECISION(15));
    json_decref(event);
}

static void name_lane(struct timeline *timeline, uint32_t pid, unsigned lane)
{
    char key[KEY_SIZE];
    snprintf(key, sizeof key, "%u %u", pid, lane);
    if (json_object_get(timeline->lanes, key))
        return;
    json_object_set_new(timeline->lanes, key, json_true());
    put(timeline,
        json_pack("{ss ss si si s{ss}}", "name", "thread_name", "ph", "M", "pid", pid, "tid",
                  lane + 1, "args", "name", lane ? text_format("worker %u", lane) : "home"));
}

static const char *site_key(const struct event *event, char key[KEY_SIZE])
{
    snprintf(key, KEY_SIZE, "%zx", (size_t)event->site);
    return key;
}

/* Takes over `details`. */
static void put_slice(struct timeline *timeline, const struct event *event, unsigned lane,
                      const char *name, struct range time, json_t *details)
{
    char key[KEY_SIZE];
    json_object_set(details, "region", json_object_get(timeline->regions, site_key(event, key)));
    json_object_set_new(details, "instance", json_integer((json_int_t)event->instance));
    name_lane(timeline, event->pid, lane);
    put(timeline, json_pack("{ss ss si si sf sf so}", "name", name, "ph", "X", "pid", event->pid,
                            "tid", lane + 1, "ts", excess(time.start, timeline->origin_ns) / 1e3,
                            "dur", excess(time.end, time.start) / 1e3, "args", details));
}

static const char *fate_of(const struct log *log, const struct event *task)
{
    uint64_t adopted_ns = task->values[TASK_ADOPTED_NS], work_ns = task->values[TASK_WORK_NS];
    if (!adopted_ns)
        return "discarded";
    /* The update of a running total is always left to home, and is next to nothing. */
    bool is_whole = adopted_ns >= work_ns - work_ns / 20 && !task->values[TASK_TAKEN_OVER] &&
                    !log_note(log, task, EVENT_STOP);
    return is_whole ? "adopted" : "cut short";
}

static void put_event(struct timeline *timeline, const struct event *event)
{
    const uint64_t *values = event->values;
    char key[KEY_SIZE];
    switch ((enum event_kind)event->kind) {
    case EVENT_REGION:
        json_object_set_new(timeline->regions, site_key(event, key),
                            text_json(text_format("%s:%d", log_text(event), (int)values[0])));
        break;
    case EVENT_FORK:
        put_slice(timeline, event, 0, "fork",
                  (struct range){event->time_ns - values[0], event->time_ns}, json_object());
        break;
    case EVENT_RUN:
        put_slice(timeline, event, 0, values[2] ? "run alone" : "run",
                  (struct range){values[1], event->time_ns},
                  json_pack("{sI}", "instances", (json_int_t)values[0]));
        break;
    case EVENT_TASK:
        put_slice(timeline, event, (unsigned)values[TASK_LANE] + 1, fate_of(timeline->log, event),
                  (struct range){values[TASK_BEGAN], values[TASK_ENDED]},
                  json_pack("{sI sf sf}", "instances", (json_int_t)values[TASK_INSTANCES],
                            "work_us", values[TASK_WORK_NS] / 1e3, "adopted_us",
                            values[TASK_ADOPTED_NS] / 1e3));
        break;
    default:
        break;
    }
}

void timeline_write(const struct log *log, FILE *out)
{
    struct timeline timeline = {.log = log,
                                .out = out,
                                .origin_ns = log->count ? log->events[0]->time_ns : 0,
                                .lanes = allocated(json_object()),
                                .regions = allocated(json_object())};
    fputs("{\"traceEvents\":[", out);
    for (size_t i = 0; i < log->count; i++)
        put_event(&timeline, log->events[i]);
    fputs("\n]}\n", out);
    json_decref(timeline.lanes);
    json_decref(timeline.regions);
}
