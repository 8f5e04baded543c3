/*
 * scopes.c - searches the entries itself, since libdw's own search needs .debug_aranges, which
 * clang does not write, and does not look inside namespaces.
 */
#include "scopes.h"

#include <dwarf.h>

static bool descend(Dwarf_Die *parent, struct scopes *scopes)
{
    FOR_EACH_CHILD(child, parent)
    {
        int tag = dwarf_tag(child);
        if (tag != DW_TAG_call_site && tag != DW_TAG_GNU_call_site && tag != DW_TAG_label &&
            scopes->count < MAX_SCOPES && dwarf_haspc(child, scopes->pc) > 0) {
            scopes->dies[scopes->count++] = *child;
            descend(child, scopes);
            return true;
        }
        /* A function can be defined inside a namespace, a class or another function. */
        if (scopes->count == 1 && descend(child, scopes))
            return true;
    }
    return false;
}

void scopes_find(Dwfl *image, uintptr_t pc, struct scopes *scopes)
{
    scopes->module = image_module(image, pc);
    scopes->count = 0;
    if (!scopes->module || image_is_system_module(scopes->module))
        return;
    Dwarf_Addr bias;
    for (Dwarf_Die *unit = NULL; (unit = dwfl_module_nextcu(scopes->module, unit, &bias));)
        if (dwarf_haspc(unit, pc - bias) > 0) {
            scopes->pc = pc - bias;
            scopes->dies[scopes->count++] = *unit;
            descend(unit, scopes);
            return;
        }
}

const char *scopes_name_of(Dwarf_Die *die)
{
    Dwarf_Attribute attribute;
    const char *linked =
        dwarf_formstring(dwarf_attr_integrate(die, DW_AT_linkage_name, &attribute));
    /* In C such a name is only the assembler's, as with __isoc99_scanf. */
    return linked && image_demangle(linked) != linked ? image_demangle(linked) : dwarf_diename(die);
}

bool scopes_follow(Dwarf_Die *from, unsigned attribute, Dwarf_Die *to)
{
    Dwarf_Attribute found;
    return dwarf_formref_die(dwarf_attr_integrate(from, attribute, &found), to);
}

uint64_t scopes_number(Dwarf_Die *die, unsigned attribute, uint64_t otherwise)
{
    Dwarf_Attribute found;
    Dwarf_Word number;
    return dwarf_formudata(dwarf_attr(die, attribute, &found), &number) == 0 ? number : otherwise;
}
