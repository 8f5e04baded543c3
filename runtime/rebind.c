#include "rebind.h"

#include <link.h>
#include <string.h>
#include <sys/mman.h>

#include "arch/arch.h"

/* The parts of a module's dynamic section that matter here. */
struct tables {
    const struct dl_phdr_info *module;
    ElfW(Sym) * symbols;
    const char *names;
    const uint32_t *hash;
    const ElfW(Rela) * relocations[2];
    size_t relocation_bytes[2];
};

struct request {
    uintptr_t inside, original, replacement;
    const char *name;
    void (*apply)(struct request *request, const struct tables *tables);
};

/* The protection of the module's page at `address`, or 0 if it has none there. */
static int protection_at(const struct dl_phdr_info *module, uintptr_t address)
{
    int protection = 0;
    for (const ElfW(Phdr) *part = module->dlpi_phdr; part < module->dlpi_phdr + module->dlpi_phnum;
         part++) {
        uintptr_t start = module->dlpi_addr + part->p_vaddr, end = start + part->p_memsz;
        if (part->p_type == PT_GNU_RELRO && address >= start && address < round_down(end, PAGE))
            return PROT_READ;
        if (part->p_type == PT_LOAD && address >= start && address < end)
            protection = PROT_READ | (part->p_flags & PF_W ? PROT_WRITE : 0) |
                         (part->p_flags & PF_X ? PROT_EXEC : 0);
    }
    return protection;
}

static void store(const struct dl_phdr_info *module, uintptr_t *word, uintptr_t value)
{
    int protection = protection_at(module, (uintptr_t)word);
    uintptr_t page = round_down((uintptr_t)word, PAGE);
    if (protection & PROT_WRITE) {
        *word = value;
    } else if (OS(mprotect, page, PAGE, protection | PROT_WRITE) == 0) {
        *word = value;
        OS(mprotect, page, PAGE, protection);
    }
}

static int visit(struct dl_phdr_info *module, size_t size, void *argument)
{
    struct request *request = argument;
    struct tables tables = {.module = module};
    const ElfW(Dyn) *entry = NULL;
    (void)size;
    if (request->inside ? !protection_at(module, request->inside)
                        : protection_at(module, (uintptr_t)visit))
        return 0;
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
        else if (entry->d_tag == DT_GNU_HASH)
            tables.hash = (const uint32_t *)address;
        else if (entry->d_tag == DT_RELA || entry->d_tag == DT_JMPREL)
            tables.relocations[entry->d_tag == DT_RELA] = (const ElfW(Rela) *)address;
        else if (entry->d_tag == DT_RELASZ || entry->d_tag == DT_PLTRELSZ)
            tables.relocation_bytes[entry->d_tag == DT_RELASZ] = entry->d_un.d_val;
    }
    if (tables.symbols && tables.names)
        request->apply(request, &tables);
    return 0;
}

static void replace_imports(struct request *request, const struct tables *tables)
{
    for (size_t table = 0; table < 2; table++)
        for (size_t i = 0; i < tables->relocation_bytes[table] / sizeof(ElfW(Rela)); i++) {
            const ElfW(Rela) *relocation = &tables->relocations[table][i];
            const ElfW(Sym) *symbol = &tables->symbols[ELF64_R_SYM(relocation->r_info)];
            uintptr_t *slot = (uintptr_t *)(tables->module->dlpi_addr + relocation->r_offset);
            if (symbol == tables->symbols || ELF64_ST_TYPE(symbol->st_info) == STT_OBJECT ||
                (uintptr_t)slot % sizeof *slot)
                continue;
            if (request->name ? !strcmp(tables->names + symbol->st_name, request->name)
                              : *slot == request->original)
                store(tables->module, slot, request->replacement);
        }
}

/* The symbols that a module defines: those from `first` on in its GNU hash table's chains. */
static struct range exports(const struct tables *tables)
{
    if (!tables->hash)
        return (struct range){0, 0};
    uint32_t bucket_count = tables->hash[0], first = tables->hash[1], last = 0;
    const uint32_t *buckets = tables->hash + 4 + (size_t)tables->hash[2] * sizeof(ElfW(Addr)) / 4;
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
    for (struct range at = exports(tables); at.start < at.end; at.start++) {
        const ElfW(Sym) *symbol = &tables->symbols[at.start];
        const char *name = tables->names + symbol->st_name;
        if (*name == *request->name && is_function(symbol) && !strcmp(name, request->name))
            request->original = tables->module->dlpi_addr + symbol->st_value;
    }
}

/* Later lookups then find the replacement too. */
static void replace_export(struct request *request, const struct tables *tables)
{
    uintptr_t base = tables->module->dlpi_addr;
    for (struct range at = exports(tables); at.start < at.end; at.start++) {
        ElfW(Sym) *symbol = &tables->symbols[at.start];
        if (base + symbol->st_value == request->original && is_function(symbol))
            store(tables->module, &symbol->st_value, request->replacement - base);
    }
}

uintptr_t rebind_find(uintptr_t inside, const char *name)
{
    struct request request = {.inside = inside, .name = name, .apply = find_export};
    dl_iterate_phdr(visit, &request);
    return request.original;
}

void rebind_import(uintptr_t inside, const char *name, uintptr_t replacement)
{
    dl_iterate_phdr(visit, &(struct request){inside, 0, replacement, name, replace_imports});
}

void rebind_everywhere(uintptr_t original, uintptr_t replacement)
{
    if (!original)
        return;
    dl_iterate_phdr(visit, &(struct request){0, original, replacement, NULL, replace_imports});
    dl_iterate_phdr(visit,
                    &(struct request){original, original, replacement, NULL, replace_export});
}
