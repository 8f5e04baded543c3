/*
 * object.c - looks for an address in the modules, on the stack and in the heap, in turn.
 */
#include "object.h"
#include "layout.h"
#include "log/log.h"
#include "settings.h"
#include "support/text.h"
#include "variables.h"

#include <string.h>

/* The stack above a marker's frame that is taken for its callers'. */
#define CALLERS_STACK (8 * MIB)

/* Older blocks have probably been freed, and searching them all would be slow. */
enum { RECENT_BLOCKS = 1024 };

struct marker_frame {
    const struct event *event;
    bool is_read;
    struct variables own, callers;
};

/* Unwinding is slow, and one instruction seldom has many callers. */
enum { UNWINDINGS_EACH = 16 };

struct sighting {
    uintptr_t pc;
    unsigned unwindings;
    struct place place;
};

struct block {
    struct range extent;
    const uintptr_t *callers;
    struct object *object; /* NULL until it is asked for */
};

static struct block *find_block(struct memory *memory, uintptr_t address)
{
    for (size_t i = memory->block_count; i > excess(memory->block_count, RECENT_BLOCKS); i--)
        if (range_holds(memory->blocks[i - 1].extent, address))
            return &memory->blocks[i - 1];
    return NULL;
}

static void learn_block(struct memory *memory, const struct event *event)
{
    struct block block = {{event->values[0], event->values[0] + event->values[1]},
                          (const uintptr_t *)event->data,
                          NULL};
    const struct block *known = find_block(memory, block.extent.start);
    if (!known || known->extent.end != block.extent.end ||
        memcmp(known->callers, block.callers, event->data_size) != 0)
        APPEND(memory->blocks, memory->block_count, block);
}

void memory_learn(struct memory *memory, const struct event *event)
{
    if (event->kind == EVENT_FRAME && log_snapshot(event))
        APPEND(memory->frames, memory->frame_count, (struct marker_frame){.event = event});
    else if (event->kind == EVENT_BLOCK && event->data_size == BLOCK_CALLERS * sizeof(uintptr_t))
        learn_block(memory, event);
}

void memory_free(struct memory *memory)
{
    for (size_t i = 0; i < memory->frame_count; i++) {
        free(memory->frames[i].own.list);
        free(memory->frames[i].callers.list);
    }
    for (size_t i = 0; i < memory->block_count; i++)
        free(memory->blocks[i].object);
    free(memory->frames);
    free(memory->blocks);
    free(memory->sightings);
}

/* An event without a stack is taken to be where its instruction last was. */
struct place memory_place(struct memory *memory, const struct event *event)
{
    const struct event_snapshot *snapshot = log_snapshot(event);
    if (!snapshot)
        return (struct place){0};
    size_t at = 0;
    while (at < memory->sighting_count && memory->sightings[at].pc != snapshot->pc)
        at++;
    if (at == memory->sighting_count)
        APPEND(memory->sightings, memory->sighting_count, (struct sighting){.pc = snapshot->pc});
    struct sighting *sighting = &memory->sightings[at];
    if (!sighting->unwindings ||
        (event->data_size > sizeof *snapshot && sighting->unwindings < UNWINDINGS_EACH)) {
        sighting->place = place_of_event(memory->image, event);
        sighting->unwindings++;
    }
    return sighting->place;
}

static struct object name_variable(enum storage storage, const struct variable *variable,
                                   uintptr_t address)
{
    const char *family = variable_path(variable, address, false);
    return (struct object){.storage = storage,
                           .name = variable_path(variable, address, true),
                           .family = family,
                           .owner = variable->function,
                           .is_array = strchr(family, '[')};
}

static struct object name_in_module(Dwfl_Module *module, uintptr_t address)
{
    const char *file = image_module_name(module);
    if (image_is_system_module(module))
        return (struct object){.storage = STORAGE_LIBRARY, .family = file, .owner = file};
    const struct variable *variable = variables_find(variables_of_module(module), address);
    if (variable)
        return name_variable(STORAGE_STATIC, variable, address);
    struct range extent;
    const char *symbol = image_symbol(module, address, &extent);
    if (!symbol)
        return (struct object){.storage = STORAGE_STATIC, .family = file};
    size_t offset = address - extent.start;
    bool is_array = extent.end - extent.start > sizeof(uint64_t);
    return (struct object){.storage = STORAGE_STATIC,
                           .name = is_array ? text_format("%s+%zu", symbol, offset) : symbol,
                           .family = symbol,
                           .is_array = is_array};
}

static void read_frames(Dwfl *image, struct marker_frame *marker)
{
    struct frame frames[MAX_FRAMES];
    size_t count = image_unwind(image, marker->event, frames);
    for (size_t i = 0; i < count; i++)
        variables_add_frame(frames[i].is_above_marker ? &marker->callers : &marker->own, image,
                            &frames[i]);
    marker->is_read = true;
}

/* The frames are those of the region's first instance. Its function may since have moved. */
static bool name_on_stack(Dwfl *image, struct marker_frame *marker, const struct event *event,
                          uintptr_t address, struct object *object)
{
    uintptr_t first = marker->event->own_frame;
    uintptr_t shift = event->own_frame ? first - event->own_frame : 0;
    address += shift;
    if (!range_holds((struct range){log_snapshot(marker->event)->sp, first + CALLERS_STACK},
                     address))
        return false;
    if (!marker->is_read)
        read_frames(image, marker);
    const struct variable *variable = variables_find(&marker->own, address);
    if (!variable && !shift)
        variable = variables_find(&marker->callers, address);
    *object = variable ? name_variable(STORAGE_LOCAL, variable, address)
                       : (struct object){.storage = STORAGE_LOCAL, .family = "the stack"};
    return true;
}

static struct object name_block(Dwfl *image, struct block *block)
{
    if (!block->object) {
        struct place place = place_of_callers(image, block->callers, BLOCK_CALLERS);
        size_t size = block->extent.end - block->extent.start;
        block->object = allocated(malloc(sizeof *block->object));
        *block->object = (struct object){.storage = STORAGE_HEAP,
                                         .family = place_text(&place),
                                         .is_array = size > 8 * sizeof(uint64_t),
                                         .size = size,
                                         .allocated = place};
    }
    return *block->object;
}

struct object memory_object(struct memory *memory, const struct event *event, uintptr_t address)
{
    Dwfl_Module *module = image_module(memory->image, address);
    if (module)
        return name_in_module(module, address);
    struct object object;
    for (size_t i = 0; i < memory->frame_count; i++)
        if (memory->frames[i].event->site == event->own_site &&
            name_on_stack(memory->image, &memory->frames[i], event, address, &object))
            return object;
    struct block *block = find_block(memory, address);
    if (block)
        return name_block(memory->image, block);
    if (range_holds((struct range){PLOTS_BASE, plot_start(MAX_WORKERS)}, address) &&
        (address - PLOTS_BASE) % PLOT_SIZE < ARENA_SIZE)
        return (struct object){.storage = STORAGE_HEAP, .family = "workers' blocks"};
    return (struct object){.family = "other memory"};
}
