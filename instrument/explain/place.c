/*
 * place.c - follows a stack outwards, through libraries and inlined calls, to the user's lines.
 */
#include "place.h"
#include "scopes.h"
#include "support/text.h"

#include <dwarf.h>
#include <string.h>

/* Clang gives no line to a spill or reload. The code that it serves lies within this many bytes. */
enum { LINELESS_BYTES = 64 };

/* Paths are shown as the compiler was given them. */
static const char *shorten(const char *path, Dwarf_Die *unit)
{
    Dwarf_Attribute attribute;
    const char *folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
    size_t length = folder ? strlen(folder) : 0;
    return length && strncmp(path, folder, length) == 0 && path[length] == '/' ? path + length + 1
                                                                               : path;
}

static struct spot line_at(Dwarf_Die *unit, Dwarf_Addr pc, bool is_load)
{
    for (unsigned away = 0; away < LINELESS_BYTES; away++) {
        Dwarf_Line *row = dwarf_getsrc_die(unit, is_load ? pc + away : pc - away);
        int line;
        if (row && dwarf_lineno(row, &line) == 0 && line)
            return (struct spot){.file = dwarf_linesrc(row, NULL, NULL), .line = (unsigned)line};
    }
    return (struct spot){0};
}

static struct spot line_of_call(Dwarf_Die *unit, Dwarf_Die *inlined)
{
    Dwarf_Files *files;
    if (dwarf_getsrcfiles(unit, &files, NULL) != 0)
        return (struct spot){0};
    return (struct spot){
        .file = dwarf_filesrc(files, scopes_number(inlined, DW_AT_call_file, 0), NULL, NULL),
        .line = (unsigned)scopes_number(inlined, DW_AT_call_line, 0)};
}

/* The name in the source. The stack shows only where the library's tail calls have led. */
static const char *callee_in(Dwarf_Die *scope, Dwarf_Addr return_pc)
{
    FOR_EACH_CHILD(child, scope)
    {
        bool is_standard = dwarf_tag(child) == DW_TAG_call_site;
        Dwarf_Attribute attribute;
        Dwarf_Addr pc;
        Dwarf_Die callee;
        if ((is_standard || dwarf_tag(child) == DW_TAG_GNU_call_site) &&
            dwarf_formaddr(
                dwarf_attr(child, is_standard ? DW_AT_call_return_pc : DW_AT_low_pc, &attribute),
                &pc) == 0 &&
            pc == return_pc &&
            scopes_follow(child, is_standard ? DW_AT_call_origin : DW_AT_abstract_origin, &callee))
            return dwarf_diename(&callee);
    }
    return NULL;
}

/* Without a record of the call, the module's imports tell that __strtok_r() was strtok(). */
static const char *import_within(Dwfl_Module *module, const char *reached)
{
    const char *best = NULL;
    for (int i = 1, count = dwfl_module_getsymtab(module); i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr address;
        const char *name = dwfl_module_getsym_info(module, i, &symbol, &address, NULL, NULL, NULL);
        if (!name || symbol.st_shndx != SHN_UNDEF)
            continue;
        size_t length = strcspn(name, "@");
        if (length > (best ? strlen(best) : 0) && memmem(reached, strlen(reached), name, length))
            best = text_format("%.*s", (int)length, name);
    }
    return best ? best : reached;
}

static void add_spot(struct place *place, struct spot spot)
{
    if (place->depth < PLACE_DEPTH)
        place->spots[place->depth++] = spot;
}

static void add_lines(struct place *place, struct scopes *scopes, bool is_load)
{
    Dwarf_Die *unit = &scopes->dies[0];
    for (size_t i = 1; i < scopes->count && place->through && !place->depth; i++) {
        const char *callee = callee_in(&scopes->dies[i], scopes->pc + 1);
        place->through = callee ? callee : place->through;
    }
    struct spot spot = line_at(unit, scopes->pc, is_load);
    for (size_t i = scopes->count; --i;) {
        Dwarf_Die *scope = &scopes->dies[i];
        if (dwarf_tag(scope) == DW_TAG_lexical_block)
            continue;
        if (spot.file && spot.line && !image_is_system_path(spot.file))
            add_spot(place,
                     (struct spot){scopes_name_of(scope), shorten(spot.file, unit), spot.line, 0});
        else if (!place->depth)
            place->through = dwarf_diename(scope);
        spot = line_of_call(unit, scope);
    }
}

/* Returns false at main(), whose callers are of no interest. */
static bool add_frame(struct place *place, Dwfl *image, uintptr_t pc, bool is_load)
{
    struct scopes scopes;
    scopes_find(image, pc, &scopes);
    if (!scopes.module)
        return true;
    struct range extent;
    const char *symbol = image_symbol(scopes.module, pc, &extent);
    Dwarf_Addr bias = 0;
    if (!place->depth && place->through && place->through[0] == '_' &&
        !image_is_system_module(scopes.module))
        place->through = import_within(scopes.module, place->through);
    if (scopes.count > 1) {
        add_lines(place, &scopes, is_load);
    } else if (!image_is_system_module(scopes.module)) {
        dwfl_module_getelf(scopes.module, &bias);
        add_spot(place, (struct spot){symbol, image_module_name(scopes.module), 0, pc - bias});
    } else if (!place->depth) {
        place->through = symbol ? symbol : place->through;
    }
    return !symbol || strcmp(symbol, "main") != 0;
}

struct place place_of_event(Dwfl *image, const struct event *event)
{
    struct frame frames[MAX_FRAMES];
    struct place place = {0};
    size_t count = image_unwind(image, event, frames);
    for (size_t i = 0; i < count && place.depth < PLACE_DEPTH; i++)
        if (frames[i].is_above_marker ||
            !add_frame(&place, image, frames[i].pc, i == 0 && event->kind == EVENT_READ))
            break;
    return place;
}

struct place place_of_callers(Dwfl *image, const uintptr_t *callers, size_t count)
{
    struct place place = {0};
    for (size_t i = 0; i < count && callers[i] && place.depth < PLACE_DEPTH; i++)
        if (!add_frame(&place, image, callers[i] - 1, false))
            break;
    return place;
}

bool place_same_line(const struct place *a, const struct place *b)
{
    const struct spot *x = a->spots, *y = b->spots;
    return text_equal(x->file, y->file) && x->line == y->line && x->offset == y->offset;
}

const char *place_spot_text(const struct spot *spot)
{
    return spot->line ? text_format("%s:%u", spot->file, spot->line)
                      : text_format("%s+%#zx", spot->file, (size_t)spot->offset);
}

const char *place_function_text(const char *name)
{
    return strchr(name, '(') ? name : text_format("%s()", name);
}

const char *place_text(const struct place *place)
{
    const char *text = place->through ? place_function_text(place->through) : NULL;
    for (const struct spot *spot = place->spots; spot < place->spots + place->depth; spot++) {
        const char *here = place_spot_text(spot);
        if (spot->function)
            here = text_format("%s in %s", here, place_function_text(spot->function));
        text = text ? text_format("%s, called at %s", text, here) : here;
    }
    return text ? text : "an unknown place";
}

static json_t *spot_json(const struct spot *spot)
{
    json_t *function = text_json(spot->function);
    if (spot->line)
        return json_pack("{so so si}", "function", function, "file", text_json(spot->file), "line",
                         spot->line);
    return json_pack("{so so sI}", "function", function, "module", text_json(spot->file), "offset",
                     (json_int_t)spot->offset);
}

json_t *place_json(const struct place *place)
{
    json_t *stack = json_array();
    for (size_t i = 0; i < place->depth; i++)
        json_array_append_new(stack, spot_json(&place->spots[i]));
    return json_pack("{so so so}", "text", text_json(place_text(place)), "through",
                     text_json(place->through), "stack", stack);
}
