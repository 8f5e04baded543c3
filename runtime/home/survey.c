#include "survey.h"

#include <link.h>
#include <stdlib.h>
#include <string.h>

#include "company.h"
#include "events.h"
#include "heap/malloc.h"
#include "hooks.h"
#include "inheritance.h"
#include "rebind.h"
#include "room.h"

enum {
    MAX_TRUSTED = 4 * MAX_WINDOWS,
    MAPS_SIZE = MAX_MAPPINGS * 128,
    FEW_VARIABLES = 16 << 10,
    FEW_ZEROED = 64 << 10
};

/* Parts of modules that are read-only once they are loaded. */
static struct range trusted[MAX_TRUSTED];
static size_t trusted_count;
/* Their writable parts, the program's first. */
static struct range module_data[MAX_WINDOWS];
static size_t data_count;
static unsigned long long module_changes;
static bool has_new_modules;

static int count_changes(struct dl_phdr_info *module, size_t size, void *changes)
{
    (void)size;
    *(unsigned long long *)changes = module->dlpi_adds + module->dlpi_subs;
    return 1;
}

bool survey_is_outdated(void)
{
    unsigned long long changes = 0;
    dl_iterate_phdr(count_changes, &changes);
    return changes != module_changes;
}

void survey_again(void)
{
    module_changes = 0;
}

static int note_module(struct dl_phdr_info *module, size_t size, void *unused)
{
    const ElfW(Phdr) *parts = module->dlpi_phdr, *end = parts + module->dlpi_phnum;
    struct range whole = {UINTPTR_MAX, 0};
    (void)size;
    (void)unused;
    for (const ElfW(Phdr) *part = parts; part < end; part++)
        if (part->p_type == PT_LOAD)
            whole =
                (struct range){min(whole.start, module->dlpi_addr + part->p_vaddr),
                               round_up(module->dlpi_addr + part->p_vaddr + part->p_memsz, PAGE)};
    uintptr_t unwind_table = 0;
    for (const ElfW(Phdr) *part = parts; part < end; part++)
        if (part->p_type == PT_GNU_EH_FRAME)
            unwind_table = module->dlpi_addr + part->p_vaddr;
    if (range_holds(whole, (uintptr_t)note_module)) {
        inheritance.runtime = whole;
        return 0;
    }
    for (const ElfW(Phdr) *part = parts; part < end && trusted_count < MAX_TRUSTED; part++) {
        uintptr_t start = module->dlpi_addr + part->p_vaddr, stop = start + part->p_memsz;
        struct range range = {round_down(start, PAGE), round_up(stop, PAGE)};
        if (part->p_type == PT_LOAD && part->p_flags & PF_W && data_count < MAX_WINDOWS)
            module_data[data_count++] = range;
        if (part->p_type == PT_LOAD && part->p_flags & PF_W &&
            range_holds(whole, hook_next[HOOK_malloc]))
            inheritance.allocator_data = range;
        if (part->p_type == PT_GNU_RELRO)
            range.end = round_down(stop, PAGE);
        else if (part->p_type != PT_LOAD || part->p_flags & PF_W)
            continue;
        trusted[trusted_count++] = range;
        if (part->p_type == PT_LOAD && part->p_flags & PF_X)
            room_reserve_window(range, unwind_table);
    }
    return 0;
}

static void note_company(void)
{
    bool has_plain_allocator = company_has_plain_allocator();
    for (enum hook hook = 0; hook < HOOK_COUNT; hook++) {
        enum hook_kind kind = hook_info[hook].kind;
        inheritance.passes[hook] =
            kind == ALLOCATOR ? !has_plain_allocator
                              : kind != MARKER && kind != WATCHED && !company_is_libc(hook);
    }
}

/* A library that is loaded with RTLD_DEEPBIND would go round the hooks. */
static bool rebind_watched_calls(void)
{
    struct rebinding list[HOOK_COUNT];
    size_t count = 0;
    for (enum hook hook = 0; hook < HOOK_COUNT; hook++)
        if (hook_info[hook].kind == WATCHED && company_is_libc(hook))
            list[count++] = (struct rebinding){hook_next[hook], arch_hook_address(hook)};
    return rebind_everywhere(list, count);
}

bool survey_modules(void)
{
    static bool are_calls_ours;
    if (!survey_is_outdated())
        return are_calls_ours;
    dl_iterate_phdr(count_changes, &module_changes);
    trusted_count = data_count = 0;
    has_new_modules = true;
    dl_iterate_phdr(note_module, NULL);
    room_keep_windows(trusted, trusted_count);
    note_company();
    are_calls_ours = (inheritance.passes[HOOK_malloc] || malloc_take_over()) &&
                     (!rebind_has_later_modules() || rebind_watched_calls());
    rebind_lazy_calls();
    return are_calls_ours;
}

bool survey_is_relied_on(struct range range)
{
    for (size_t i = 0; i < trusted_count; i++)
        if (ranges_overlap(trusted[i], range))
            return true;
    for (size_t i = 0; i < inheritance.watched_count; i++)
        if (ranges_overlap(inheritance.watched[i], range))
            return true;
    return false;
}

bool survey_are_neighbours(uintptr_t a, uintptr_t b)
{
    for (size_t i = 0; i < inheritance.mapping_count; i++)
        if (range_holds(inheritance.mappings[i].range, a))
            return range_holds(inheritance.mappings[i].range, b);
    return false;
}

bool survey_holds_object(struct range range)
{
    for (size_t i = 0; i < inheritance.mapping_count; i++)
        if (inheritance.mappings[i].holds_object &&
            ranges_overlap(inheritance.mappings[i].range, range))
            return true;
    return false;
}

static bool is_trusted(struct range range)
{
    /* The kernel joins neighbouring parts that have the same protection. */
    for (size_t i = 0; i < trusted_count && range.start < range.end; i++)
        if (range_holds(trusted[i], range.start))
            range.start = trusted[i].end;
    return range.start >= range.end;
}

static const struct range *data_at(uintptr_t address)
{
    for (size_t i = 0; i < data_count; i++)
        if (range_holds(module_data[i], address))
            return &module_data[i];
    return NULL;
}

static bool starts_with(const char *text, const char *prefix)
{
    return !strncmp(text, prefix, strlen(prefix));
}

/* `access` is as in "rw-p". */
static struct mapping classify(struct range range, const char *access, const char *name)
{
    bool is_shared = access[3] == 's', is_writable = access[1] == 'w';
    bool is_anonymous = *name == '\n' || starts_with(name, "[heap]") ||
                        starts_with(name, "[stack]") || starts_with(name, "[anon:");
    bool is_file = *name == '/' &&
                   (!starts_with(name, "/dev/") || starts_with(name, "/dev/shm/") ||
                    starts_with(name, "/dev/zero")) &&
                   !starts_with(name, "/sys/");
    enum mapping_kind kind = access[0] != 'r'                    ? MAPPING_FORBIDDEN
                             : !is_writable && is_trusted(range) ? MAPPING_TRUSTED
                             : is_anonymous                      ? MAPPING_PLAIN
                             : is_file                           ? MAPPING_FILE
                                                                 : MAPPING_FORBIDDEN;
    /* A module's data is as safe from changes to its file as its code is. */
    const struct range *data = is_writable && !is_shared ? data_at(range.start) : NULL;
    if (kind == MAPPING_FILE && data)
        kind = MAPPING_PLAIN;
    size_t size = range.end - range.start;
    /* The program's zeroed data is mostly arrays. */
    bool has_variables =
        data && range.end <= data->end &&
        (is_anonymous ? data != module_data && size <= FEW_ZEROED : size <= FEW_VARIABLES);
    return (struct mapping){range,
                            (uint8_t)kind,
                            is_writable && !is_shared && kind != MAPPING_FORBIDDEN,
                            is_anonymous,
                            has_variables,
                            .is_executable = access[2] == 'x',
                            .holds_object = !is_anonymous};
}

static bool add(struct mapping mapping, struct range part)
{
    if (part.start >= part.end)
        return true;
    if (inheritance.mapping_count == MAX_MAPPINGS)
        return false;
    mapping.range = part;
    inheritance.mappings[inheritance.mapping_count++] = mapping;
    return true;
}

static const char *skip_field(const char *text)
{
    text += strcspn(text, " \n");
    return text + strspn(text, " ");
}

bool survey_mappings(struct range spared)
{
    static char maps[MAPS_SIZE];
    long length = os_read_file("/proc/self/maps", maps, sizeof maps);
    if (length <= 0 || length == sizeof maps)
        return false;
    maps[length] = '\0';
    if (has_new_modules)
        events_add_text(EVENT_MAPS, 0, maps);
    has_new_modules = false;
    inheritance.mapping_count = 0;
    for (const char *line = maps; *line; line = strchr(line, '\n') + 1) {
        char *rest;
        struct range range = {strtoul(line, &rest, 16), 0};
        range.end = strtoul(rest + 1, &rest, 16);
        const char *name = skip_field(skip_field(skip_field(skip_field(rest + 1))));
        /* Beyond the limit, only the kernel's half of the address space can be ignored. */
        if (range.end > ADDRESS_LIMIT && range.end <= INTPTR_MAX)
            return false;
        if (range.start >= ADDRESS_LIMIT || ranges_overlap(range, spared) ||
            ranges_overlap(range, events_mapping))
            continue;
        /* The kernel joins the library's zeroed data to a mapping that follows it. */
        struct mapping mapping = classify(range, rest + 1, name);
        struct range own = inheritance.runtime;
        if (!add(mapping, (struct range){range.start, min(range.end, own.start)}) ||
            !add(mapping, (struct range){max(range.start, own.end), range.end}))
            return false;
    }
    return true;
}
