/*
 * image.c - libdwfl reads the modules, and unwinds through a snapshot as through a live thread.
 */
#include "image.h"
#include "log/log.h"
#include "support/text.h"
#include "variables.h"

#include <dwarf.h>
#include <string.h>
#include <sys/stat.h>

char *__cxa_demangle(const char *name, char *buffer, size_t *size, int *status);

enum { THREAD = 1 };

/* The unwinding in progress. */
static struct {
    const struct event_snapshot *snapshot;
    size_t stack_size;
    struct frame *frames;
    size_t count;
} walk;

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool image_is_system_path(const char *path)
{
    static const char *const prefixes[] = {"/lib/",          "/lib64/",       "/usr/lib/",
                                           "/usr/lib64/",    "/usr/include/", "/usr/local/include/",
                                           "/usr/bin/../lib"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (starts_with(path, prefixes[i]))
            return true;
    return starts_with(basename(path), "libbop.so");
}

static const char *path_of(Dwfl_Module *module)
{
    return dwfl_module_info(module, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
}

bool image_is_system_module(Dwfl_Module *module)
{
    return image_is_system_path(path_of(module));
}

const char *image_module_name(Dwfl_Module *module)
{
    return basename(path_of(module));
}

/* The C library's debug information takes longer to load than many programs take to run. */
static int find_debuginfo(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr base,
                          const char *file, const char *link, GElf_Word checksum, char **found)
{
    if (image_is_system_path(name))
        return -1;
    return dwfl_standard_find_debuginfo(module, data, name, base, file, link, checksum, found);
}

static pid_t next_thread(Dwfl *image, void *unused, void **thread)
{
    (void)unused;
    if (*thread)
        return 0;
    *thread = image;
    return THREAD;
}

static bool read_stack(Dwfl *image, Dwarf_Addr address, Dwarf_Word *word, void *unused)
{
    (void)image;
    (void)unused;
    size_t offset = address - walk.snapshot->sp;
    if (offset > walk.stack_size || walk.stack_size - offset < sizeof *word)
        return false;
    memcpy(word, walk.snapshot->stack + offset, sizeof *word);
    return true;
}

static bool set_registers(Dwfl_Thread *thread, void *unused)
{
    (void)unused;
    dwfl_thread_state_register_pc(thread, walk.snapshot->pc);
    return dwfl_thread_state_registers(thread, 0, (unsigned)walk.snapshot->register_count,
                                       walk.snapshot->registers);
}

/* The kernel spells a newline in a path as \012, and escapes nothing else. */
static void unescape(char *path)
{
    for (char *at = path; (at = strstr(at, "\\012")); at++) {
        *at = '\n';
        memmove(at + 1, at + 4, strlen(at + 4) + 1);
    }
}

/* libdwfl can read maps itself, but then leaves each module's zeroed data out of it. */
static void report_modules(Dwfl *image, const char *maps)
{
    const char *previous = "";
    for (char *rest = text_format("%s", maps); rest;) {
        char *line = strsep(&rest, "\n"), *path = strchr(line, '/');
        struct stat status;
        if (!path || !strstr(line, "p 00000000 "))
            continue;
        unescape(path);
        if (strcmp(path, previous) != 0 && stat(path, &status) == 0 && S_ISREG(status.st_mode))
            dwfl_report_elf(image, path, path, -1, strtoull(line, NULL, 16), false);
        previous = path;
    }
    dwfl_report_end(image, NULL, NULL);
}

Dwfl *image_open(const char *maps)
{
    static const Dwfl_Callbacks files = {.find_elf = dwfl_build_id_find_elf,
                                         .find_debuginfo = find_debuginfo};
    static const Dwfl_Thread_Callbacks thread = {.next_thread = next_thread,
                                                 .memory_read = read_stack,
                                                 .set_initial_registers = set_registers};
    unsetenv("DEBUGINFOD_URLS"); /* or libdwfl would ask servers about the user's programs */
    Dwfl *image = allocated(dwfl_begin(&files));
    report_modules(image, maps);
    dwfl_attach_state(image, NULL, THREAD, &thread, NULL);
    return image;
}

static int forget_module(Dwfl_Module *module, void **data, const char *name, Dwarf_Addr start,
                         void *unused)
{
    (void)data, (void)name, (void)start, (void)unused;
    variables_forget_module(module);
    return DWARF_CB_OK;
}

void image_close(Dwfl *image)
{
    dwfl_getmodules(image, forget_module, NULL, 0);
    dwfl_end(image);
}

static int note_frame(Dwfl_Frame *state, void *unused)
{
    (void)unused;
    Dwarf_Addr pc;
    if (!dwfl_frame_pc(state, &pc, NULL))
        return DWARF_CB_ABORT;
    struct frame *frame = &walk.frames[walk.count];
    *frame = (struct frame){.pc = walk.count ? pc - 1 : pc};
    for (unsigned i = 0; i < walk.snapshot->register_count; i++)
        if (dwfl_frame_reg(state, i, &frame->registers[i]) == 0)
            frame->known |= UINT32_C(1) << i;
    return ++walk.count < MAX_FRAMES ? DWARF_CB_OK : DWARF_CB_ABORT;
}

uintptr_t image_register(const struct frame *frame, uint64_t number, uint64_t offset)
{
    return frame && number < SNAPSHOT_REGISTERS && frame->known >> number & 1
               ? frame->registers[number] + offset
               : 0;
}

static uintptr_t find_base(Dwfl *image, const struct frame *frame)
{
    Dwfl_Module *module = image_module(image, frame->pc);
    Dwarf_Addr bias;
    Dwarf_CFI *table = module ? dwfl_module_eh_cfi(module, &bias) : NULL;
    Dwarf_Frame *rules;
    if (!table || dwarf_cfi_addrframe(table, frame->pc - bias, &rules) != 0)
        return 0;
    Dwarf_Op *ops;
    size_t count;
    bool is_simple =
        dwarf_frame_cfa(rules, &ops, &count) == 0 && count == 1 && ops->atom == DW_OP_bregx;
    uintptr_t base = is_simple ? image_register(frame, ops->number, ops->number2) : 0;
    free(rules);
    return base;
}

size_t image_unwind(Dwfl *image, const struct event *event, struct frame frames[MAX_FRAMES])
{
    walk.snapshot = log_snapshot(event);
    frames[0] = (struct frame){.pc = walk.snapshot ? walk.snapshot->pc : 0};
    if (!walk.snapshot)
        return 1;
    walk.stack_size = event->data_size - sizeof *walk.snapshot;
    walk.frames = frames;
    walk.count = 0;
    dwfl_getthread_frames(image, THREAD, note_frame, NULL);
    bool is_above_marker = false;
    for (struct frame *frame = frames; frame < frames + walk.count; frame++) {
        frame->base = find_base(image, frame);
        frame->is_above_marker = is_above_marker;
        is_above_marker |= event->own_frame && frame->base > event->own_frame;
    }
    return max(walk.count, 1);
}

Dwfl_Module *image_module(Dwfl *image, uintptr_t address)
{
    /* libdwfl answers with the last module for any address above it. */
    Dwfl_Module *module = dwfl_addrmodule(image, address);
    Dwarf_Addr start = 0, end = 0;
    if (module)
        dwfl_module_info(module, NULL, &start, &end, NULL, NULL, NULL, NULL);
    return range_holds((struct range){start, end}, address) ? module : NULL;
}

const char *image_demangle(const char *name)
{
    char *plain = starts_with(name, "_Z") ? __cxa_demangle(name, NULL, NULL, NULL) : NULL;
    const char *text = plain ? text_format("%s", plain) : name;
    free(plain);
    return text;
}

const char *image_symbol(Dwfl_Module *module, uintptr_t address, struct range *extent)
{
    GElf_Sym symbol;
    GElf_Off offset;
    const char *name = dwfl_module_addrinfo(module, address, &offset, &symbol, NULL, NULL, NULL);
    if (!name || offset >= symbol.st_size)
        return NULL;
    *extent = (struct range){address - offset, address - offset + symbol.st_size};
    return image_demangle(text_format("%.*s", (int)strcspn(name, "@"), name));
}
