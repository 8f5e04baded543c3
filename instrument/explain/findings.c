/*
 * findings.c - gathers the figures, causes and advice into one document.
 */
#include "findings.h"
#include "advice.h"
#include "support/launch.h"
#include "support/text.h"

#include <math.h>
#include <sys/wait.h>

enum { REPORT_VERSION = 1, MOST_CAUSES = 8 };

static json_t *advice_json(struct advice advice)
{
    return allocated(json_pack("{ss so so}", "kind", advice.kind, "problem",
                               text_json(advice.problem), "remedy", text_json(advice.remedy)));
}

static json_t *object_json(const struct object *object)
{
    static const char *const storages[] = {[STORAGE_UNKNOWN] = "unknown",
                                           [STORAGE_STATIC] = "static",
                                           [STORAGE_LOCAL] = "local",
                                           [STORAGE_HEAP] = "heap",
                                           [STORAGE_LIBRARY] = "library"};
    return json_pack("{ss so so so*}", "storage", storages[object->storage], "name",
                     text_json(object->name), "owner", text_json(object->owner), "allocated",
                     object->size ? place_json(&object->allocated) : NULL);
}

static json_t *places_json(const struct places *places)
{
    json_t *list = json_array();
    for (size_t i = 0; i < places->count; i++)
        json_array_append_new(list, place_json(&places->list[i]));
    return list;
}

static json_t *cause_json(const struct cause *cause)
{
    json_t *json = advice_json(advice_for_cause(cause));
    json_object_set_new(json, "lost_seconds", json_real(cause->lost_ns / SECOND));
    if (cause->kind == CAUSE_DEPENDENCE) {
        json_object_set_new(json, "object", object_json(&cause->object));
        json_object_set_new(json, "reads", places_json(&cause->reads));
        json_object_set_new(json, "writes", places_json(&cause->writes));
    } else if (cause->reads.count) {
        json_object_set_new(json, "object", object_json(&cause->neighbour));
        json_object_set_new(json, "places", places_json(&cause->reads));
    } else if (cause->place.depth) {
        json_object_set_new(json, "places", json_pack("[o]", place_json(&cause->place)));
    }
    return json;
}

static bool lacks_lines(const struct place *place)
{
    return place->depth && !place->spots->line;
}

static bool would_gain_from_debug_info(const struct causes *causes)
{
    for (size_t i = 0; i < causes->count; i++) {
        const struct cause *cause = &causes->list[i];
        if (lacks_lines(&cause->place) || lacks_lines(cause->reads.list) ||
            lacks_lines(cause->writes.list) || lacks_lines(&cause->object.allocated))
            return true;
    }
    return false;
}

static json_t *region_json(const struct region *region, const struct causes *causes)
{
    json_t *list = json_array();
    for (size_t i = 0; i < causes->count && json_array_size(list) < MOST_CAUSES; i++)
        if (causes->list[i].region == region)
            json_array_append_new(list, cause_json(&causes->list[i]));
    return json_pack("{so si sI sf sf sf sf sf so}", "file", text_json(region->file), "line",
                     region->line, "instances", (json_int_t)region->instances, "instance_seconds",
                     region_instance_ns(region) / SECOND, "work_seconds",
                     region_work_ns(region) / SECOND, "adopted",
                     fmin(region->adopted_ns / region_work_ns(region), 1), "saved_seconds",
                     region_saved_ns(region) / SECOND, "cpu_seconds",
                     (region->elapsed_ns + region->workers_ns) / SECOND, "causes", list);
}

/* What kept a whole process from speculating. */
static json_t *obstacles_json(const char *program, const struct log *log)
{
    json_t *list = json_array(), *seen = json_object();
    for (size_t i = 0; i < log->count; i++) {
        if (log->events[i]->kind != EVENT_OBSTACLE)
            continue;
        struct advice advice = advice_for_obstacle(log_text(log->events[i]));
        if (!json_object_get(seen, advice.kind))
            json_array_append_new(list, advice_json(advice));
        json_object_set_new(seen, advice.kind, json_true());
    }
    json_decref(seen);
    if (!log->count)
        json_array_append_new(list, advice_json(advice_for_no_region(launch_obstacle(program))));
    return list;
}

static json_t *notes_json(const struct log *log, const struct regions *regions,
                          const struct causes *causes)
{
    json_t *notes = json_array();
    if (would_gain_from_debug_info(causes))
        json_array_append_new(notes, json_string("Build with -g to see variables and lines."));
    if (log->is_full)
        json_array_append_new(
            notes, json_string("The log filled up, so this covers only the start of the run."));
    else if (regions->count && !regions->has_exited)
        json_array_append_new(notes, json_string("The program did not return from main() or call "
                                                 "exit(), so its last instances may be missing."));
    return notes;
}

json_t *findings_json(char **program, struct ending ending, const struct log *log)
{
    struct regions regions = regions_measure(log);
    struct causes causes = causes_find(log, &regions);
    json_t *list = json_array();
    for (size_t i = 0; i < regions.count; i++)
        json_array_append_new(list, region_json(&regions.list[i], &causes));
    bool was_killed = WIFSIGNALED(ending.status);
    json_t *findings = json_pack(
        "{si so so? so? sf sf so so so}", "version", REPORT_VERSION, "command",
        text_json_list((const char *const *)program), "status",
        was_killed ? NULL : json_integer(WEXITSTATUS(ending.status)), "signal",
        was_killed ? json_integer(WTERMSIG(ending.status)) : NULL, "seconds", ending.seconds,
        "cpu_seconds", ending.cpu_seconds, "obstacles", obstacles_json(program[0], log), "regions",
        list, "notes", notes_json(log, &regions, &causes));
    causes_free(&causes);
    free(regions.list);
    free(regions.sites);
    return allocated(findings);
}
