#include "rebind.h"

#include <dlfcn.h>
#include <link.h>
#include <linux/futex.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>

#include "arch/arch.h"

enum { MAX_FIRST_MODULES = 256, MAX_LAZY_CALLS = 2000 };

/* The parts of a module's dynamic section that matter here. */
struct tables {
    struct dl_phdr_info module;
    const uintptr_t *call_table;
    ElfW(Sym) * symbols;
    const char *names;
    const uint32_t *hash;
    const ElfW(Rela) * relocations[2];
    size_t relocation_bytes[2];
};

struct part {
    struct range range;
    int protection;
};

struct request {
    uintptr_t inside, original, replacement;
    const char *name;
    const struct rebinding *list;
    size_t count;
    bool spares_pointers, has_failed, is_past_own, is_prefix;
    struct part opened; /* made writable for the stores */
    void (*apply)(struct request *request, const struct tables *tables);
};

bool rebind_doubts_protections;

/* The module's pages around `address` that the loader protects alike, if it has any there. */
static struct part part_at(const struct dl_phdr_info *module, uintptr_t address)
{
    struct part found = {{0, 0}, 0};
    for (const ElfW(Phdr) *part = module->dlpi_phdr; part < module->dlpi_phdr + module->dlpi_phnum;
         part++) {
        uintptr_t start = module->dlpi_addr + part->p_vaddr, end = start + part->p_memsz;
        if (part->p_type == PT_GNU_RELRO && address >= start && address < round_down(end, PAGE))
            return (struct part){{round_down(start, PAGE), round_down(end, PAGE)}, PROT_READ};
        if (part->p_type == PT_LOAD && address >= start && address < end)
            found = (struct part){{round_down(start, PAGE), round_up(end, PAGE)},
                                  PROT_READ | (part->p_flags & PF_W ? PROT_WRITE : 0) |
                                      (part->p_flags & PF_X ? PROT_EXEC : 0)};
    }
    return found;
}

static int protection_at(const struct dl_phdr_info *module, uintptr_t address)
{
    return part_at(module, address).protection;
}

static bool protect(struct part part, int more)
{
    return OS(mprotect, part.range.start, part.range.end - part.range.start,
              part.protection | more) == 0;
}

static void finish_stores(struct request *request)
{
    if (request->opened.protection)
        protect(request->opened, 0);
    request->opened = (struct part){{0, 0}, 0};
}

/* The program may have made it so. This adds nothing to the word, and wakes nobody. */
static bool is_writable(uintptr_t *word)
{
    return OS(futex, word, FUTEX_WAKE_OP_PRIVATE, 0, 0, word, FUTEX_OP(FUTEX_OP_ADD, 0, 0, 0)) >= 0;
}

static void store(struct request *request, const struct dl_phdr_info *module, uintptr_t *word,
                  uintptr_t value)
{
    struct part part = part_at(module, (uintptr_t)word);
    if (rebind_doubts_protections)
        part.range = (struct range){round_down((uintptr_t)word, PAGE),
                                    round_up((uintptr_t)(word + 1), PAGE)};
    if (!(part.protection & PROT_WRITE) && !range_holds(request->opened.range, (uintptr_t)word) &&
        !(rebind_doubts_protections && is_writable(word))) {
        finish_stores(request);
        if (!part.protection || !protect(part, PROT_WRITE)) {
            request->has_failed = true;
            return;
        }
        request->opened = part;
    }
    *word = value;
}

static struct tables read_tables(const struct dl_phdr_info *module)
{
    struct tables tables = {.module = *module};
    const ElfW(Dyn) *entry = NULL;
    for (size_t i = 0; i < module->dlpi_phnum; i++)
        if (module->dlpi_phdr[i].p_type == PT_DYNAMIC)
            entry = (const ElfW(Dyn) *)(module->dlpi_addr + module->dlpi_phdr[i].p_vaddr);
    for (; entry && entry->d_tag != DT_NULL; entry++) {
        /* The loader has added the module's address unless the section is read-only. */
        uintptr_t address = entry->d_un.d_ptr;
        address += address < module->dlpi_addr ? module->dlpi_addr : 0;
        if (entry->d_tag == DT_SYMTAB)
            tables.symbols = (ElfW(Sym) *)address;
        else if (entry->d_tag == DT_STRTAB)
            tables.names = (const char *)address;
        else if (entry->d_tag == DT_PLTGOT)
            tables.call_table = (const uintptr_t *)address;
        else if (entry->d_tag == DT_GNU_HASH)
            tables.hash = (const uint32_t *)address;
        else if (entry->d_tag == DT_RELA || entry->d_tag == DT_JMPREL)
            tables.relocations[entry->d_tag == DT_RELA] = (const ElfW(Rela) *)address;
        else if (entry->d_tag == DT_RELASZ || entry->d_tag == DT_PLTRELSZ)
            tables.relocation_bytes[entry->d_tag == DT_RELASZ] = entry->d_un.d_val;
    }
    return tables;
}

static int visit(struct dl_phdr_info *module, size_t size, void *argument)
{
    struct request *request = argument;
    (void)size;
    if (request->inside ? !protection_at(module, request->inside)
                        : protection_at(module, (uintptr_t)visit))
        return 0;
    struct tables tables = read_tables(module);
    if (tables.symbols && tables.names)
        request->apply(request, &tables);
    finish_stores(request);
    return 0;
}

static uintptr_t replacement_for(const struct request *request, uintptr_t original)
{
    for (size_t i = 0; i < request->count; i++)
        if (request->list[i].original == original)
            return request->list[i].replacement;
    return 0;
}

static void replace_imports(struct request *request, const struct tables *tables)
{
    for (size_t table = 0; table < (request->spares_pointers ? 1 : 2); table++)
        for (size_t i = 0; i < tables->relocation_bytes[table] / sizeof(ElfW(Rela)); i++) {
            const ElfW(Rela) *relocation = &tables->relocations[table][i];
            const ElfW(Sym) *symbol = &tables->symbols[ELF64_R_SYM(relocation->r_info)];
            uintptr_t *slot = (uintptr_t *)(tables->module.dlpi_addr + relocation->r_offset);
            if (symbol == tables->symbols || ELF64_ST_TYPE(symbol->st_info) == STT_OBJECT ||
                (uintptr_t)slot % sizeof *slot)
                continue;
            uintptr_t replacement = request->name ? 0 : replacement_for(request, *slot);
            if (request->name && symbol->st_shndx == SHN_UNDEF &&
                !strncmp(tables->names + symbol->st_name, request->name,
                         strlen(request->name) + !request->is_prefix)) {
                request->original = (uintptr_t)slot;
                replacement = request->replacement;
            }
            if (replacement)
                store(request, &tables->module, slot, replacement);
        }
}

static const uint32_t *buckets_of(const struct tables *tables)
{
    return tables->hash + 4 + (size_t)tables->hash[2] * sizeof(ElfW(Addr)) / 4;
}

/* The symbols that a module defines: those from `first` on in its GNU hash table's chains. */
static struct range exports(const struct tables *tables)
{
    if (!tables->hash)
        return (struct range){0, 0};
    uint32_t bucket_count = tables->hash[0], first = tables->hash[1], last = 0;
    const uint32_t *buckets = buckets_of(tables);
    for (uint32_t i = 0; i < bucket_count; i++)
        last = buckets[i] > last ? buckets[i] : last;
    while (last >= first && !(buckets[bucket_count + last - first] & 1))
        last++;
    return (struct range){first, last + 1};
}

static bool is_function(const ElfW(Sym) * symbol)
{
    return symbol->st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbol->st_info) == STT_FUNC;
}

static void find_export(struct request *request, const struct tables *tables)
{
    const uint32_t *table = tables->hash;
    uint32_t hash = 5381;
    if (!table || !table[0] || request->original)
        return;
    for (const char *at = request->name; *at; at++)
        hash = hash * 33 + (unsigned char)*at;
    const uint32_t *buckets = buckets_of(tables), *chain = buckets + table[0] - table[1];
    for (uint32_t i = buckets[hash % table[0]]; i >= table[1]; i = chain[i] & 1 ? 0 : i + 1) {
        const ElfW(Sym) *symbol = &tables->symbols[i];
        if ((chain[i] | 1) == (hash | 1) && symbol->st_shndx != SHN_UNDEF &&
            !strcmp(tables->names + symbol->st_name, request->name))
            request->original = tables->module.dlpi_addr + symbol->st_value;
    }
}

/* Changing the module's own symbols makes later lookups find the replacements too. */
static void replace_exports(struct request *request, const struct tables *tables)
{
    uintptr_t base = tables->module.dlpi_addr;
    bool defines_any = false;
    for (size_t i = 0; i < request->count; i++)
        defines_any |= protection_at(&tables->module, request->list[i].original) != 0;
    for (struct range at = defines_any ? exports(tables) : (struct range){0, 0}; at.start < at.end;
         at.start++) {
        ElfW(Sym) *symbol = &tables->symbols[at.start];
        uintptr_t replacement =
            is_function(symbol) ? replacement_for(request, base + symbol->st_value) : 0;
        if (replacement)
            store(request, &tables->module, &symbol->st_value, replacement - base);
    }
}

static void replace_everything(struct request *request, const struct tables *tables)
{
    replace_imports(request, tables);
    replace_exports(request, tables);
}

uintptr_t rebind_find(uintptr_t inside, const char *name)
{
    struct request request = {.inside = inside, .name = name, .apply = find_export};
    dl_iterate_phdr(visit, &request);
    return request.original;
}

void rebind_import(uintptr_t inside, const char *name, uintptr_t replacement)
{
    dl_iterate_phdr(visit,
                    &(struct request){inside, 0, replacement, name, .apply = replace_imports});
}

void rebind_program_call(const char *name, uintptr_t replacement)
{
    dl_iterate_phdr(visit, &(struct request){getauxval(AT_PHDR), 0, replacement, name,
                                             .spares_pointers = true, .apply = replace_imports});
}

bool rebind_is_imported(const char *prefix)
{
    struct request request = {.name = prefix, .is_prefix = true, .apply = replace_imports};
    dl_iterate_phdr(visit, &request);
    return request.original;
}

static int measure(struct dl_phdr_info *module, size_t size, void *argument)
{
    struct range *extent = argument;
    (void)size;
    if (!protection_at(module, extent->start))
        return 0;
    for (const ElfW(Phdr) *part = module->dlpi_phdr; part < module->dlpi_phdr + module->dlpi_phnum;
         part++) {
        uintptr_t start = module->dlpi_addr + part->p_vaddr;
        if (part->p_type == PT_LOAD)
            *extent =
                (struct range){min(extent->start, start), max(extent->end, start + part->p_memsz)};
    }
    return 1;
}

struct range rebind_extent(uintptr_t inside)
{
    struct range extent = {inside, inside};
    dl_iterate_phdr(measure, &extent);
    return extent;
}

bool rebind_share_module(uintptr_t a, uintptr_t b)
{
    return range_holds(rebind_extent(a), b);
}

static int visit_later(struct dl_phdr_info *module, size_t size, void *argument)
{
    struct request *request = argument;
    request->is_past_own |= protection_at(module, (uintptr_t)visit) != 0;
    return request->is_past_own && visit(module, size, request);
}

uintptr_t rebind_find_later(const char *name)
{
    struct request request = {.name = name, .apply = find_export};
    dl_iterate_phdr(visit_later, &request);
    return request.original;
}

static int visit_earlier(struct dl_phdr_info *module, size_t size, void *request)
{
    return protection_at(module, (uintptr_t)visit) || visit(module, size, request);
}

bool rebind_is_defined_earlier(const char *name)
{
    struct request request = {.name = name, .apply = find_export};
    dl_iterate_phdr(visit_earlier, &request);
    return request.original;
}

bool rebind_everywhere(const struct rebinding *list, size_t count)
{
    struct request request = {.list = list, .count = count, .apply = replace_everything};
    dl_iterate_phdr(visit, &request);
    return !request.has_failed;
}

void rebind_lookups(const struct rebinding *list, size_t count)
{
    dl_iterate_phdr(visit,
                    &(struct request){.list = list, .count = count, .apply = replace_exports});
}

/* The program is the first module. */
static int bypass_program(struct dl_phdr_info *module, size_t size, void *argument)
{
    struct dl_phdr_info *program = argument;
    (void)size;
    if (!program->dlpi_phdr)
        *program = *module;
    if (!protection_at(module, (uintptr_t)visit))
        return 0;
    struct tables own = read_tables(module);
    struct request request = {0};
    for (size_t table = 0; table < 2; table++)
        for (size_t i = 0; i < own.relocation_bytes[table] / sizeof(ElfW(Rela)); i++) {
            const ElfW(Rela) *relocation = &own.relocations[table][i];
            const ElfW(Sym) *symbol = &own.symbols[ELF64_R_SYM(relocation->r_info)];
            uintptr_t *slot = (uintptr_t *)(module->dlpi_addr + relocation->r_offset);
            if (ELF64_ST_TYPE(symbol->st_info) != STT_FUNC || !protection_at(program, *slot))
                continue;
            uintptr_t next = (uintptr_t)dlsym(RTLD_NEXT, own.names + symbol->st_name);
            if (next)
                store(&request, module, slot, next);
        }
    finish_stores(&request);
    return 1;
}

/* A program may have a `read` or a `close` of its own, which the runtime must not call. */
static __attribute__((constructor(101))) void bind_own_calls(void)
{
    dl_iterate_phdr(bypass_program, &(struct dl_phdr_info){0});
}

/* The modules that the program started with, whose symbols are all global. */
static struct tables first_modules[MAX_FIRST_MODULES];
static size_t first_count, first_noted;

static int count_module(struct dl_phdr_info *module, size_t size, void *count)
{
    (void)module;
    (void)size;
    ++*(size_t *)count;
    return 0;
}

static __attribute__((constructor)) void count_first_modules(void)
{
    dl_iterate_phdr(count_module, &first_count);
}

bool rebind_has_later_modules(void)
{
    size_t count = 0;
    dl_iterate_phdr(count_module, &count);
    return count > first_count;
}

static int note_first_module(struct dl_phdr_info *module, size_t size, void *unused)
{
    (void)size;
    (void)unused;
    if (first_noted == min(first_count, MAX_FIRST_MODULES))
        return 1;
    first_modules[first_noted++] = read_tables(module);
    return 0;
}

static bool is_defined(const char *name)
{
    struct request request = {.name = name};
    for (size_t i = 0; i < first_noted && !request.original; i++)
        if (first_modules[i].module.dlpi_addr != getauxval(AT_SYSINFO_EHDR))
            find_export(&request, &first_modules[i]);
    return request.original;
}

void rebind_lazy_calls(void)
{
    size_t budget = MAX_LAZY_CALLS;
    if (first_noted)
        return;
    dl_iterate_phdr(note_first_module, NULL);
    for (const struct tables *tables = first_modules; tables < first_modules + first_noted;
         tables++) {
        size_t count = tables->relocation_bytes[0] / sizeof(ElfW(Rela));
        arch_binder *bind = tables->call_table ? arch_find_binder(tables->call_table) : NULL;
        if (!bind || count > budget)
            continue;
        budget -= count;
        for (size_t i = 0; i < count; i++) {
            const ElfW(Rela) *relocation = &tables->relocations[0][i];
            const ElfW(Sym) *symbol = &tables->symbols[ELF64_R_SYM(relocation->r_info)];
            const uintptr_t *slot =
                (const uintptr_t *)(tables->module.dlpi_addr + relocation->r_offset);
            /* The loader ends the program for a missing symbol, even one that is never called. */
            if (ELF64_R_TYPE(relocation->r_info) == ARCH_JUMP_SLOT &&
                protection_at(&tables->module, *slot) && arch_leads_to_binder(*slot) &&
                is_defined(tables->names + symbol->st_name))
                bind(tables->call_table[1], i);
        }
    }
}
