/*
 * text.c - the modules whose code may be patched, and the instructions decoded in them.
 */
#include "text.h"

#include <string.h>
#include <sys/mman.h>

#include "patch.h"

enum { TABLE_SIZE = 1 << 16 };

unsigned char *cell_base;
void *(*text_allocate)(size_t);

static struct module *modules;
static size_t module_count;
static struct instruction **table;
static size_t table_load;

bool code_start(uintptr_t *alias_table, const struct window *windows, size_t window_count,
                void *(*allocate)(size_t))
{
    text_allocate = allocate;
    table = allocate(TABLE_SIZE * sizeof(struct instruction *));
    modules = allocate(window_count * sizeof *modules);
    for (module_count = 0; module_count < window_count; module_count++)
        modules[module_count].window = windows[module_count];
    cell_base = (unsigned char *)alias_table;
    return patch_start();
}

struct module *text_module(uintptr_t address)
{
    for (struct module *module = modules; module < modules + module_count; module++) {
        struct range room = module->window.room;
        if (!range_holds(module->window.code, address))
            continue;
        if (!module->next && OS(mprotect, room.start, room.end - room.start,
                                PROT_READ | PROT_WRITE | PROT_EXEC) == 0)
            module->next = patch_open(&module->window);
        return module->next ? module : NULL;
    }
    return NULL;
}

bool text_is_generated(uintptr_t address)
{
    for (size_t i = 0; i < module_count; i++)
        if (range_holds(modules[i].window.room, address))
            return true;
    return false;
}

/* Neighbours share a cache line and a page of the table. */
struct instruction **text_slot(uintptr_t address)
{
    size_t at = (address + (address >> 16) * 0x9e37) % TABLE_SIZE;
    while (table[at] && table[at]->address != address)
        at = (at + 1) % TABLE_SIZE;
    return &table[at];
}

struct instruction *text_fetch(uintptr_t address)
{
    struct instruction **slot = text_slot(address), decoded;
    if (*slot)
        return *slot;
    const struct module *module = text_module(address);
    if (!module || table_load > TABLE_SIZE / 2 || !patch_decode(module, address, &decoded))
        return NULL;
    table_load++;
    *slot = text_allocate(sizeof decoded);
    **slot = decoded;
    return *slot;
}

/* Code is writable only for a moment: a store to it must fault, as it would in home. */
bool text_overwrite(uintptr_t address, const void *bytes, size_t size)
{
    uintptr_t start = round_down(address, PAGE), end = address + size;
    if (OS(mprotect, start, end - start, PROT_READ | PROT_WRITE | PROT_EXEC) < 0)
        return false;
    memcpy((void *)address, bytes, size);
    text_publish((void *)address, (void *)end);
    for (uintptr_t page = start; page < end; page += PAGE)
        if (OS(mprotect, page, PAGE, patch_protection(page)) < 0)
            OS(exit_group, 1);
    return true;
}
