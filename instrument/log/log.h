/*
 * log.h - gives a program a log to write its events to, and reads it afterwards.
 */
#ifndef BOP_LOG_H
#define BOP_LOG_H

#include "events.h"

struct log {
    const struct event **events; /* in the order of their logging */
    size_t count;
    const struct event **notes; /* workers' stops and tracking, sorted for log_note() */
    size_t note_count;
    bool is_full; /* later events are missing */
};

/* Returns its descriptor. Programs started from now on write to it. */
int log_create(void);

/* Leaves out whatever is unfinished or damaged. The result lasts until the command ends. */
const struct log *log_read(int fd);

/* What a task's worker logged about it, of kind EVENT_STOP or EVENT_TRACKING; or NULL. */
const struct event *log_note(const struct log *log, const struct event *task, enum event_kind kind);

/* An event's data. The text lasts until the command ends; the snapshot may be NULL. */
const char *log_text(const struct event *event);
const struct event_snapshot *log_snapshot(const struct event *event);

static inline bool log_is_scouts_stop(const struct event *event)
{
    return event->kind == EVENT_STOP && event->values[2];
}

#endif
