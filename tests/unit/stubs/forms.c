/*
 * forms.c - finds instruction forms by decoding machine code.
 *
 * Two instructions have the same form if they differ only in constants and in
 * registers that are encoded alike.
 */
#include "forms.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

enum { MAX_FORMS = 8192, KEY_SLOTS = 4 * MAX_FORMS };

extern const uint8_t rare_forms[], rare_forms_end[];

struct form forms[MAX_FORMS];
size_t form_count;

static bool is_new(uint64_t key)
{
    static uint64_t keys[KEY_SLOTS];
    size_t at = (key >> 1) % KEY_SLOTS;
    while (keys[at] && keys[at] != key)
        at = (at + 1) % KEY_SLOTS;
    bool was_absent = keys[at] != key;
    keys[at] = key;
    return was_absent;
}

static void add_code(const uint8_t *at, const uint8_t *end, bool takes_all)
{
    while (at < end && form_count < MAX_FORMS) {
        struct form *form = &forms[form_count];
        if (form_decode(&at, end, form))
            form_count += takes_all || is_new(form_key(form));
    }
}

static int add_module(struct dl_phdr_info *module, size_t size, void *wanted)
{
    (void)size;
    if (module->dlpi_addr != ((const struct link_map *)wanted)->l_addr)
        return 0;
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *part = &module->dlpi_phdr[i];
        const uint8_t *start = (const uint8_t *)(module->dlpi_addr + part->p_vaddr);
        if (part->p_type == PT_LOAD && part->p_flags & PF_X)
            add_code(start, start + part->p_filesz, false);
    }
    return 1;
}

bool forms_add_library(const char *name)
{
    void *library = dlopen(name, RTLD_LAZY);
    struct link_map *map = NULL;
    return library && dlinfo(library, RTLD_DI_LINKMAP, &map) == 0 &&
           dl_iterate_phdr(add_module, map);
}

void forms_add_rare(void)
{
    add_code(rare_forms, rare_forms_end, true);
}
