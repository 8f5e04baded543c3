/*
 * conceal.c - keeps the program from reading its patched code as data.
 *
 * Where the processor has protection keys, Linux makes a page with PROT_EXEC alone unreadable;
 * see mprotect(2). A read then faults, and is sent to a copy without patches.
 */
#include "conceal.h"

#include <string.h>
#include <sys/mman.h>

#include "code/patch.h"
#include "gate.h"

enum { BUCKETS = 256 };

static struct revealed {
    uintptr_t page;
    const struct revealed *next;
} const *revealed[BUCKETS];

static const struct revealed **bucket_of(uintptr_t address)
{
    return &revealed[address / PAGE % BUCKETS];
}

bool conceal_is_revealed(uintptr_t address)
{
    const struct revealed *entry = *bucket_of(address);
    while (entry && entry->page != round_down(address, PAGE))
        entry = entry->next;
    return entry;
}

/* A linker that puts the unwind table with the code has put all constants there. */
static bool is_concealed(uintptr_t address)
{
    const struct module *module = text_module(address);
    return module && !range_holds(module->window.code, module->window.unwind_table) &&
           !conceal_is_revealed(address);
}

int patch_protection(uintptr_t page)
{
    return is_concealed(page) ? PROT_EXEC : PROT_READ | PROT_EXEC;
}

bool code_copy_concealed(void *to, uintptr_t page)
{
    if (is_concealed(page))
        text_read(to, page, PAGE);
    return is_concealed(page);
}

bool code_reveal(uintptr_t address)
{
    uintptr_t page = round_down(address, PAGE);
    if (!is_concealed(page))
        return false;
    struct revealed *entry = text_allocate(sizeof *entry);
    *entry = (struct revealed){page, *bucket_of(page)};
    *bucket_of(page) = entry;
    for (uintptr_t at = page - (JUMP_LENGTH - 1); at < page + PAGE; at++)
        if (*text_slot(at))
            text_unpatch(*text_slot(at));
    return OS(mprotect, page, PAGE, PROT_READ | PROT_EXEC) == 0;
}

static void set_rights(uint32_t rights)
{
    __asm__ volatile("wrpkru" : : "a"(rights), "c"(0), "d"(0) : "memory");
}

void conceal_peek(void *to, uintptr_t address, size_t size)
{
    uint32_t rights = 0;
    if (has_protection_keys) {
        __asm__ volatile("rdpkru" : "=a"(rights) : "c"(0) : "rdx");
        set_rights(0);
    }
    memcpy(to, (const void *)address, size);
    if (has_protection_keys)
        set_rights(rights);
}
