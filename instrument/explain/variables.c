/*
 * variables.c - reads DWARF's locations and types.
 *
 * Only locations that are a fixed place in memory count. Anything unfamiliar is left out.
 */
#include "variables.h"
#include "scopes.h"
#include "support/text.h"

#include <dwarf.h>

enum { MAX_TYPE_DEPTH = 32 };

struct search {
    struct variables *found;
    Dwarf_Addr bias;
    /* For locals. */
    const struct frame *frame;
    Dwarf_Addr pc, frame_base;
    bool anywhere; /* also take places that a variable has at other instructions */
};

/* Returns 0 unless the operation gives an address. */
static uintptr_t evaluate(const struct search *search, Dwarf_Attribute *location, Dwarf_Op *op)
{
    Dwarf_Attribute indexed;
    Dwarf_Addr address = op->number;
    switch (op->atom) {
    case DW_OP_addrx:
        if (dwarf_getlocation_attr(location, op, &indexed) != 0 ||
            dwarf_formaddr(&indexed, &address) != 0)
            return 0;
        __attribute__((fallthrough));
    case DW_OP_addr:
        return address && !search->frame ? address + search->bias : 0;
    case DW_OP_fbreg:
        return search->frame_base ? search->frame_base + op->number : 0;
    case DW_OP_bregx:
        return image_register(search->frame, op->number, op->number2);
    case DW_OP_breg0 ... DW_OP_breg31:
        return image_register(search->frame, op->atom - DW_OP_breg0, op->number);
    default:
        return 0;
    }
}

static void add_pieces(const struct search *search, struct variable variable,
                       Dwarf_Attribute *location, Dwarf_Op *ops, size_t count)
{
    for (size_t first = 0, end; first < count; first = end + 1) {
        for (end = first; end < count && ops[end].atom != DW_OP_piece;)
            end++;
        Dwarf_Word size = end < count ? ops[end].number : 0;
        if (end == count && dwarf_aggregate_size(&variable.type, &size) != 0)
            return;
        uintptr_t address = end == first + 1 ? evaluate(search, location, &ops[first]) : 0;
        variable.extent = (struct range){address, address + size};
        if (address)
            APPEND(search->found->list, search->found->count, variable);
        variable.offset += size;
    }
}

static void add_variable(const struct search *search, Dwarf_Die *die, const char *namespace,
                         const char *function)
{
    Dwarf_Attribute location;
    struct variable variable = {.function = function};
    if (!dwarf_attr(die, DW_AT_location, &location) || !dwarf_diename(die) ||
        !scopes_follow(die, DW_AT_type, &variable.type))
        return;
    variable.name = function ? dwarf_diename(die) : scopes_name_of(die);
    if (*namespace && !function && variable.name == dwarf_diename(die))
        variable.name = text_format("%s%s", namespace, variable.name);
    Dwarf_Addr base, start, end;
    Dwarf_Op *ops;
    size_t count;
    for (ptrdiff_t at = 0;
         (at = dwarf_getlocations(&location, at, &base, &start, &end, &ops, &count)) > 0;)
        if (search->anywhere || range_holds((struct range){start, end}, search->pc))
            add_pieces(search, variable, &location, ops, count);
}

static void add_scope(const struct search *search, Dwarf_Die *scope, const char *namespace,
                      const char *function)
{
    int tag = dwarf_tag(scope);
    if (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine)
        function = scopes_name_of(scope);
    if (tag == DW_TAG_namespace && dwarf_diename(scope))
    namespace = text_format("%s%s::", namespace, dwarf_diename(scope));
    FOR_EACH_CHILD(child, scope)
    {
        tag = dwarf_tag(child);
        if (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter)
            add_variable(search, child, namespace, function);
        else if (dwarf_haschildren(child) > 0 && !(search->frame && tag == DW_TAG_subprogram) &&
                 (search->anywhere || dwarf_haspc(child, search->pc) > 0))
            add_scope(search, child, namespace, function);
    }
}

const struct variables *variables_of_module(Dwfl_Module *module)
{
    void **kept;
    dwfl_module_info(module, &kept, NULL, NULL, NULL, NULL, NULL, NULL);
    if (*kept)
        return *kept;
    struct search search = {.found = allocated(calloc(1, sizeof *search.found)), .anywhere = true};
    for (Dwarf_Die *unit = NULL; (unit = dwfl_module_nextcu(module, unit, &search.bias));)
        add_scope(&search, unit, "", NULL);
    return *kept = search.found;
}

void variables_forget_module(Dwfl_Module *module)
{
    void **kept;
    dwfl_module_info(module, &kept, NULL, NULL, NULL, NULL, NULL, NULL);
    struct variables *variables = *kept;
    if (variables)
        free(variables->list);
    free(variables);
    *kept = NULL;
}

static uintptr_t find_frame_base(const struct search *search, struct scopes *scopes)
{
    Dwarf_Attribute attribute;
    Dwarf_Op *ops;
    size_t count;
    if (dwarf_getlocation(dwarf_attr(&scopes->dies[1], DW_AT_frame_base, &attribute), &ops,
                          &count) != 0 ||
        count != 1)
        return 0;
    if (ops->atom != DW_OP_call_frame_cfa)
        return image_register(search->frame, (uint64_t)ops->atom - DW_OP_reg0, 0);
    return search->frame->base;
}

void variables_add_frame(struct variables *variables, Dwfl *image, const struct frame *frame)
{
    struct scopes scopes;
    scopes_find(image, frame->pc, &scopes);
    if (scopes.count < 2)
        return;
    struct search search = {.found = variables, .frame = frame, .pc = scopes.pc};
    search.frame_base = find_frame_base(&search, &scopes);
    /* Variables can share a slot, so those that are certainly there come first. */
    add_scope(&search, &scopes.dies[1], "", NULL);
    search.anywhere = true;
    add_scope(&search, &scopes.dies[1], "", NULL);
}

const struct variable *variables_find(const struct variables *variables, uintptr_t address)
{
    for (size_t i = 0; i < variables->count; i++)
        if (range_holds(variables->list[i].extent, address))
            return &variables->list[i];
    return NULL;
}

/* Part of the way into a variable. */
struct descent {
    Dwarf_Die type;
    size_t offset;
    const char *path;
    bool with_indices;
};

static bool enter_element(struct descent *at)
{
    Dwarf_Die element;
    Dwarf_Word stride;
    if (dwarf_aggregate_size(&at->type, &stride) != 0 ||
        !scopes_follow(&at->type, DW_AT_type, &element))
        return false;
    FOR_EACH_CHILD(dimension, &at->type)
    {
        uint64_t length = scopes_number(dimension, DW_AT_count,
                                        scopes_number(dimension, DW_AT_upper_bound, 0) + 1);
        stride /= max(length, 1);
        if (!stride)
            return false;
        at->path = at->with_indices ? text_format("%s[%zu]", at->path, at->offset / (size_t)stride)
                                    : text_format("%s[]", at->path);
        at->offset %= stride;
    }
    at->type = element;
    return true;
}

static bool enter_field(struct descent *at)
{
    FOR_EACH_CHILD(field, &at->type)
    {
        uint64_t start = scopes_number(field, DW_AT_data_member_location, UINT64_MAX);
        const char *name = dwarf_diename(field);
        Dwarf_Die type;
        Dwarf_Word size;
        if (at->offset < start || !scopes_follow(field, DW_AT_type, &type) ||
            dwarf_aggregate_size(&type, &size) != 0 || at->offset - start >= size)
            continue;
        /* A reserved name is a library's own business. */
        if (name && name[0] == '_' && (name[1] == '_' || name[1] == 'M'))
            return false;
        at->path = name ? text_format("%s.%s", at->path, name) : at->path;
        at->offset -= start;
        at->type = type;
        return true;
    }
    return false;
}

const char *variable_path(const struct variable *variable, uintptr_t address, bool with_indices)
{
    struct descent at = {variable->type, address - variable->extent.start + variable->offset,
                         variable->name, with_indices};
    for (int depth = 0; depth < MAX_TYPE_DEPTH && dwarf_peel_type(&at.type, &at.type) == 0;
         depth++) {
        int tag = dwarf_tag(&at.type);
        bool has_fields = tag == DW_TAG_structure_type || tag == DW_TAG_class_type;
        if (!(tag == DW_TAG_array_type ? enter_element(&at) : has_fields && enter_field(&at)))
            break;
    }
    return at.path;
}
