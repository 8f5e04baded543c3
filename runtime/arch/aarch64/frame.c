/*
 * frame.c - reads the kernel's signal frames, and builds them.
 *
 * A jump needs a register for its target, so only the kernel can load every
 * register and the pc together. That is how the program goes on from anywhere
 * but a call or a stub.
 */
#include <string.h>
#include <ucontext.h>

#include "gate.h"

/* Fields of the exception syndrome. */
enum {
    CLASS_SHIFT = 26,
    CLASS_MASK = 0x3f,
    CLASS_FETCH = 0x20,
    CLASS_DATA = 0x24,
    IS_WRITE = 1 << 6,
    IS_CACHE_MAINTENANCE = 1 << 8,
};

struct frame {
    siginfo_t info;
    ucontext_t state;
};

/* What loading a frame sets besides the registers. */
struct signal_state {
    uint64_t mask;
    stack_t stack;
};

struct cells signal_cells = {.event = GATE_SIGNAL};
uintptr_t gate_proceeds_at;

void worker_event(struct context *context, int event, unsigned hook);

static const void *find_record(const void *frame, uint32_t magic)
{
    const unsigned char *at = ((const ucontext_t *)frame)->uc_mcontext.__reserved;
    for (const struct _aarch64_ctx *record; (record = (const void *)at)->magic; at += record->size)
        if (record->magic == magic)
            return record;
    return NULL;
}

static uint64_t syndrome(const void *frame, unsigned class)
{
    const struct esr_context *record = find_record(frame, ESR_MAGIC);
    return record && (record->esr >> CLASS_SHIFT & CLASS_MASK) == class ? record->esr : 0;
}

uintptr_t arch_signal_pc(const void *frame)
{
    return ((const ucontext_t *)frame)->uc_mcontext.pc;
}

bool arch_signal_was_write(const void *frame)
{
    return (syndrome(frame, CLASS_DATA) & (IS_WRITE | IS_CACHE_MAINTENANCE)) == IS_WRITE;
}

bool arch_signal_was_fetch(const void *frame)
{
    return syndrome(frame, CLASS_FETCH);
}

void arch_signal_to_gate(void *frame)
{
    mcontext_t *machine = &((ucontext_t *)frame)->uc_mcontext;
    /* A record without registers means that they are dead. A missing one may have overflowed. */
    const struct sve_context *sve = find_record(frame, SVE_MAGIC);
    signal_cells.vector_length =
        sve && sve->head.size <= sizeof *sve ? 0 : processor_vector_length();
    signal_cells.x16 = machine->regs[X16];
    signal_cells.x17 = machine->regs[X17];
    machine->pc = (uintptr_t)signal_gate;
}

static void write_records(unsigned char *at, const struct context *context)
{
    struct fpsimd_context *simd = (struct fpsimd_context *)at;
    simd->head = (struct _aarch64_ctx){FPSIMD_MAGIC, sizeof *simd};
    simd->fpsr = context->fpsr;
    simd->fpcr = context->fpcr;
    memcpy(simd->vregs, context->vectors, sizeof context->vectors);
    at += sizeof *simd;
    if (context->vector_length) {
        size_t quadwords = sve_vq_from_vl(context->vector_length);
        uint32_t size = (uint32_t)round_up(SVE_SIG_CONTEXT_SIZE(quadwords), 16);
        *(struct sve_context *)at =
            (struct sve_context){.head = {SVE_MAGIC, size}, .vl = (uint16_t)context->vector_length};
        memcpy(at + SVE_SIG_REGS_OFFSET, context->scalable, SVE_SIG_REGS_SIZE(quadwords));
        at += size;
    }
    *(struct _aarch64_ctx *)at = (struct _aarch64_ctx){0, 0};
}

static _Noreturn void load(const struct context *context, const struct signal_state *signals)
{
    struct frame frame;
    mcontext_t *machine = &frame.state.uc_mcontext;
    frame.state.uc_stack = signals->stack;
    memcpy(&frame.state.uc_sigmask, &signals->mask, sizeof signals->mask);
    memcpy(machine->regs, context->registers, sizeof machine->regs);
    machine->sp = context->registers[SP];
    machine->pc = context->pc;
    machine->pstate = context->flags | processor_mode_bits();
    write_records(machine->__reserved, context);
    gate_load_frame(&frame);
}

void context_resume(const struct context *context, uint64_t signal_mask)
{
    struct signal_state signals = {.mask = signal_mask};
    OS(sigaltstack, NULL, &signals.stack);
    load(context, &signals);
}

void context_enter_worker(const struct context *context)
{
    static struct signal_state signals; /* a worker's never changes */
    if (!signals.stack.ss_sp) {
        OS(rt_sigprocmask, SIG_BLOCK, NULL, &signals.mask, sizeof signals.mask);
        OS(sigaltstack, NULL, &signals.stack);
    }
    load(context, &signals);
}

void gate_serve(struct context *context, int event)
{
    gate_proceeds_at = 0;
    worker_event(context, event, (unsigned)context->registers[X17]);
    if (event == GATE_HOOK || event == GATE_RETURN ||
        (gate_proceeds_at && context->pc == gate_proceeds_at))
        gate_leave(context);
    context_enter_worker(context);
}
