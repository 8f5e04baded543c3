/*
 * machine.c - while code runs, nothing here may call the C library, which would
 * change vector registers that the gate does not save.
 */
#include "machine.h"

#include <setjmp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "setup.h"

enum { RUBBISH = 0xa5, MOST_HELPS = 1000, POOL_SIZE = 64 << 20, SIGNAL_STACK_SIZE = 128 << 10 };

uint8_t *machine_data, *machine_read_only, *machine_seen, *machine_written;

static uint8_t *code, *alias, *pool;
static uintptr_t *alias_table;
/* What the shared pages held before the run. */
static uint8_t original[DATA_SIZE];
static struct outcome *running;
static jmp_buf finished;
static struct {
    siginfo_t info;
    uintptr_t pc;
} fault;

/* What the gates expect of the rest of the runtime. */
const char hook_thunks[1];
void worker_quick(void);
void worker_event(struct context *context, int event);

void worker_quick(void)
{
    abort();
}

static void *allocate(size_t size)
{
    pool += round_up(size, 16);
    return pool - round_up(size, 16);
}

static uint8_t *map(size_t size, int protection)
{
    void *start = mmap(NULL, size, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED)
        abort();
    return start;
}

static void on_fault(int number, siginfo_t *info, void *frame)
{
    (void)number;
    if (!running)
        abort();
    fault.info = *info;
    fault.pc = arch_signal_pc(frame);
    arch_signal_to_gate(frame);
}

bool machine_start(void)
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP};
    const int writable = PROT_READ | PROT_WRITE;
    /* These come first, to be within reach of each other and of thread-local data. */
    code = map(CODE_SLOTS * CODE_SLOT, PROT_READ | PROT_EXEC);
    machine_data = map(DATA_SIZE + 2 * PAGE, PROT_NONE) + PAGE;
    machine_read_only = map(PAGE, PROT_READ);
    struct window window;
    if (!code_reserve((struct range){(uintptr_t)code, (uintptr_t)code + CODE_SLOTS * CODE_SLOT},
                      &window))
        return false;
    alias = map(WRITTEN_PLANE + DATA_SIZE + 2 * PAGE, writable) + PAGE;
    machine_seen = alias + SEEN_PLANE;
    machine_written = alias + WRITTEN_PLANE;
    pool = map(POOL_SIZE, writable);
    alias_table =
        (uintptr_t *)(map(ALIAS_TABLE_PREFIX + ALIAS_TABLE_SIZE, writable) + ALIAS_TABLE_PREFIX);

    stack_t stack = {.ss_sp = map(SIGNAL_STACK_SIZE, writable), .ss_size = SIGNAL_STACK_SIZE};
    struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        sigaction(faults[i], &action, NULL);
    return sigaltstack(&stack, NULL) == 0 && code_start(alias_table, &window, 1, allocate);
}

uintptr_t machine_next_code(void)
{
    return (uintptr_t)code;
}

void machine_add_code(const uint8_t *bytes, size_t size)
{
    uintptr_t page = round_down((uintptr_t)code, PAGE);
    OS(mprotect, page, PAGE, PROT_READ | PROT_WRITE);
    memcpy(code, bytes, size);
    size += setup_ending(code + size);
    __builtin___clear_cache((char *)code, (char *)code + size);
    OS(mprotect, page, PAGE, PROT_READ | PROT_EXEC);
    code += CODE_SLOT;
}

static uintptr_t *table_entry(size_t offset)
{
    return &alias_table[((uintptr_t)machine_data + offset) / PAGE];
}

static bool is_shared(size_t offset)
{
    return offset < DATA_SIZE && *table_entry(offset);
}

static size_t offset_of(uintptr_t address)
{
    return address - (uintptr_t)machine_data;
}

void machine_load(const struct state *state)
{
    OS(mprotect, machine_data, DATA_SIZE, PROT_READ | PROT_WRITE);
    memcpy(machine_data, state->data, DATA_SIZE);
    memset(machine_seen, 0, DATA_SIZE);
    memset(machine_written, 0, DATA_SIZE);
    for (size_t at = 0; at < DATA_SIZE; at += PAGE)
        *table_entry(at) = 0;
}

void machine_share(size_t page, bool is_armed)
{
    size_t start = page * PAGE;
    if (!*table_entry(start)) {
        memcpy(original + start, machine_data + start, PAGE);
        for (size_t at = start; at < start + PAGE; at++)
            alias[at] = original[at] ^ RUBBISH;
        OS(mprotect, machine_data + start, PAGE, PROT_NONE);
        *table_entry(start) = (uintptr_t)alias - (uintptr_t)machine_data;
    }
    if (is_armed && !machine_written[start])
        memset(machine_written + start, ARMED, PAGE);
}

static void mark(size_t offset, bool reads, bool writes)
{
    machine_share(offset / PAGE, true);
    if (reads && !machine_seen[offset])
        alias[offset] = original[offset];
    machine_seen[offset] = MARKED;
    if (writes)
        machine_written[offset] = MARKED;
}

void machine_mark(size_t offset, bool is_written)
{
    mark(offset, true, is_written);
}

static bool transfer(uintptr_t address, uint8_t *buffer, size_t size, bool writes)
{
    size_t start = offset_of(address);
    if (start > DATA_SIZE || size > DATA_SIZE - start)
        return false;
    for (size_t i = 0; i < size; i++) {
        uint8_t *byte = (is_shared(start + i) ? alias : machine_data) + start + i;
        if (is_shared(start + i))
            mark(start + i, !writes, writes);
        *(writes ? byte : buffer + i) = writes ? buffer[i] : *byte;
    }
    return true;
}

static bool read_data(void *to, uintptr_t from, size_t size)
{
    return transfer(from, to, size, false);
}

static bool write_data(uintptr_t to, const void *from, size_t size)
{
    return transfer(to, (uint8_t *)from, size, true);
}

static _Noreturn void finish(struct context *context, int signal)
{
    context_complete(context, false);
    running->state.context = *context;
    running->signal = signal;
    _longjmp(finished, 1);
}

static void help(struct instruction *instruction, struct context *context)
{
    struct access access;
    if (++running->helps > MOST_HELPS)
        finish(context, SIGXCPU);
    if (!code_access(instruction, context, &access)) {
        if (!code_emulate(instruction, context, &(struct memory){read_data, write_data}))
            finish(context, SIGSEGV);
        return;
    }
    size_t start = offset_of(access.address);
    bool meets_shared_page = false;
    for (size_t i = 0; i < 64; i++)
        meets_shared_page |= access.bytes >> i & 1 && is_shared(start + i);
    for (size_t i = 0; meets_shared_page && i < 64; i++)
        if (access.bytes >> i & 1)
            mark(start + i, access.reads, access.writes);
    code_proceed(instruction, context,
                 meets_shared_page ? (uintptr_t)alias + start : access.address);
}

static void handle_fault(struct context *context)
{
    uintptr_t address = (uintptr_t)fault.info.si_addr;
    context->pc = fault.pc;
    if (code_locate(context) == PLACE_UNKNOWN)
        finish(context, SIGABRT);
    if (fault.info.si_signo == SIGTRAP)
        finish(context, 0);
    if (fault.info.si_signo != SIGSEGV || !is_shared(offset_of(address)))
        finish(context, fault.info.si_signo);
    struct instruction *instruction = code_fetch(context->pc);
    if (!instruction || !code_divert(instruction, context, address))
        finish(context, SIGABRT);
    help(instruction, context);
}

void worker_event(struct context *context, int event)
{
    bool sampled;
    if (event == GATE_RETURN)
        finish(context, 0);
    else if (event == GATE_SIGNAL)
        handle_fault(context);
    else
        help(code_caller(event, context, &sampled), context);
}

void machine_run(const struct context *context, struct outcome *outcome)
{
    outcome->helps = 0;
    running = outcome;
    if (!_setjmp(finished)) {
        context_install(context);
        context_enter_worker(context);
    }
    running = NULL;
    for (size_t start = 0; start < DATA_SIZE; start += PAGE) {
        if (!is_shared(start)) {
            memcpy(outcome->state.data + start, machine_data + start, PAGE);
            continue;
        }
        for (size_t at = start; at < start + PAGE; at++)
            outcome->state.data[at] = machine_written[at] == MARKED ? alias[at] : original[at];
    }
}

bool machine_wrote_only_marked_bytes(void)
{
    bool is_intact = true;
    for (size_t start = 0; start < DATA_SIZE; start += PAGE)
        for (size_t at = start, end = is_shared(start) ? start + PAGE : 0; at < end; at++)
            is_intact &= machine_written[at] == MARKED ||
                         alias[at] == (original[at] ^ (machine_seen[at] ? 0 : RUBBISH));
    return is_intact;
}
