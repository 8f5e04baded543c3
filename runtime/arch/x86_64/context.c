/*
 * context.c - reads and edits saved registers, by the System V ABI.
 */
#include <asm/prctl.h>
#include <cpuid.h>
#include <string.h>
#include <sys/prctl.h>
#include <ucontext.h>

#include "arch/arch.h"
#include "gate.h"

_Static_assert(offsetof(struct context, pc) == CONTEXT_PC, "the gates know this offset");
_Static_assert(offsetof(struct context, fpu) == CONTEXT_FPU, "the gates know this offset");

enum {
    SYSCALL_LENGTH = 2,
    /* x87, SSE, AVX, AVX-512 and the extra registers of APX. */
    KNOWN_FEATURES = 0x800e7,
    KEY_RIGHTS = 1 << 9,
    TILE_DATA = 1 << 18,
    GET_PERMITTED_FEATURES = 0x1022,
    GET_SHADOW_STACK = 0x5005,
    X87_EXCEPTIONS = 0x3f,
    FAULT_WRITE = 2,
    FAULT_FETCH = 16,
};

uint32_t fpu_features = FPU_LEGACY_FEATURES;
bool has_protection_keys;
struct range arch_quick_stack;

/* Stubs keep their cells there. */
bool arch_has_changed(void)
{
    uint64_t gs = 0;
    OS(arch_prctl, ARCH_GET_GS, &gs);
    return gs;
}

const char *arch_start(void)
{
    static bool probed;
    if (!probed) { /* cpuid takes microseconds in a virtual machine */
        unsigned a = 0, b = 0, c = 0, d = 0;
        __cpuid(1, a, b, c, d);
        if (!(c & bit_OSXSAVE))
            return "the processor has no XSAVE";
        __asm__("xgetbv" : "=a"(a), "=d"(d) : "c"(0));
        fpu_features = a & KNOWN_FEATURES;
        has_protection_keys = a & KEY_RIGHTS;
        probed = true;
    }
    uint64_t features = 0, shadow_stack = 0;
    OS(arch_prctl, GET_PERMITTED_FEATURES, &features);
    OS(arch_prctl, GET_SHADOW_STACK, &shadow_stack);
    return features & TILE_DATA ? "the program uses AMX tiles"
           : shadow_stack       ? "the program has a shadow stack"
           : arch_has_changed() ? "the program uses the gs segment"
                                : NULL;
}

uintptr_t arch_thread_pointer(void)
{
    uintptr_t base = 0;
    OS(arch_prctl, ARCH_GET_FS, &base);
    return base;
}

/* glibc does not export it. Its caller loads the two arguments from the stack, through %rbx. */
arch_binder *arch_find_binder(const uintptr_t *call_table)
{
    enum { CALLER_SIZE = 200 };
    static const unsigned char call[] = {0x48, 0x8b, 0x73, 0x10, 0x48, 0x8b, 0x7b, 0x08, 0xe8};
    const char *found =
        call_table[2] ? memmem((const void *)call_table[2], CALLER_SIZE, call, sizeof call) : NULL;
    int32_t offset;
    if (!found)
        return NULL;
    memcpy(&offset, found + sizeof call, sizeof offset);
    return (arch_binder *)((uintptr_t)found + sizeof call + sizeof offset +
                           (uintptr_t)(intptr_t)offset);
}

/* Such code pushes the call's number: as a constant, or from %r11. */
bool arch_leads_to_binder(uintptr_t code)
{
    static const unsigned char landing[] = {0xf3, 0x0f, 0x1e, 0xfa}, push_r11[] = {0x41, 0x53};
    const unsigned char *at = (const unsigned char *)code;
    at += memcmp(at, landing, sizeof landing) ? 0 : sizeof landing;
    return *at == 0x68 || !memcmp(at, push_r11, sizeof push_r11);
}

uintptr_t arch_hook_address(unsigned hook)
{
    return (uintptr_t)hook_thunks + (uintptr_t)hook * HOOK_SIZE;
}

uintptr_t context_argument(const struct context *context, unsigned index)
{
    static const uint8_t order[] = {RDI, RSI, RDX, RCX, R8, R9};
    return context->registers[order[index]];
}

bool context_get_return(const struct context *context, uintptr_t *address, memory_reader *read)
{
    return read(address, context->registers[RSP], sizeof *address);
}

bool context_set_return(struct context *context, uintptr_t address, memory_writer *write)
{
    return write(context->registers[RSP], &address, sizeof address);
}

uintptr_t context_caller_sp(const struct context *context)
{
    return context->registers[RSP] + sizeof(uintptr_t);
}

void context_return(struct context *context, uintptr_t address)
{
    context->pc = address;
    context->registers[RSP] += sizeof address;
}

void context_set_result(struct context *context, uintptr_t result)
{
    context->registers[RAX] = result;
}

void context_system_call(const struct context *context, long *number, uintptr_t arguments[6])
{
    static const uint8_t order[] = {RDI, RSI, RDX, R10, R8, R9};
    *number = (int)context->registers[RAX];
    for (size_t i = 0; i < sizeof order; i++)
        arguments[i] = context->registers[order[i]];
}

void context_pass_system_call(struct context *context, long result)
{
    context->pc += SYSCALL_LENGTH;
    context->registers[RAX] = (uint64_t)result;
    context->registers[RCX] = context->pc;
    context->registers[R11] = context->flags;
}

bool context_undo_system_call(struct context *context, const siginfo_t *info)
{
    /* The kernel has already returned from a call to the vsyscall page. */
    if (info->si_arch != ARCH_AUDIT || (uintptr_t)info->si_call_addr != context->pc)
        return false;
    context->pc -= SYSCALL_LENGTH;
    return true;
}

void context_entry(const struct context *context, struct entry *entry)
{
    const uint64_t *r = context->registers;
    *entry = (struct entry){.pc = context->pc,
                            .sp = r[RSP],
                            .preserved = {r[RBP], r[RBX], r[R12], r[R13], r[R14], r[R15]},
                            .result = r[RAX]};
    memcpy(&entry->mxcsr, context->fpu + FPU_MXCSR, sizeof entry->mxcsr);
    memcpy(&entry->x87_control, context->fpu, sizeof entry->x87_control);
    entry->x87_status = context->fpu[2] & X87_EXCEPTIONS;
}

bool entries_agree_on_place(const struct entry *a, const struct entry *b)
{
    return a->pc == b->pc && a->sp == b->sp && a->preserved[0] == b->preserved[0];
}

void context_dwarf_registers(const struct context *context, uint64_t to[DWARF_REGISTERS])
{
    static const uint8_t order[] = {RAX, RDX, RCX, RBX, RSI, RDI, RBP, RSP};
    for (size_t i = 0; i < REGISTERS; i++)
        to[i] = context->registers[i < sizeof order ? order[i] : i];
    to[REGISTERS] = context->pc;
}

size_t context_size(const struct context *context)
{
    uint64_t in_use;
    memcpy(&in_use, context->fpu + FPU_HEADER, sizeof in_use);
    return CONTEXT_FPU + (in_use > FPU_LEGACY_FEATURES ? FPU_SIZE : FPU_LEGACY_SIZE);
}

uintptr_t arch_signal_pc(const void *frame)
{
    return (uintptr_t)((const ucontext_t *)frame)->uc_mcontext.gregs[REG_RIP];
}

bool arch_signal_was_write(const void *frame)
{
    return ((const ucontext_t *)frame)->uc_mcontext.gregs[REG_ERR] & FAULT_WRITE;
}

bool arch_signal_was_fetch(const void *frame)
{
    return ((const ucontext_t *)frame)->uc_mcontext.gregs[REG_ERR] & FAULT_FETCH;
}

void arch_signal_to_gate(void *frame)
{
    ((ucontext_t *)frame)->uc_mcontext.gregs[REG_RIP] = (greg_t)signal_gate;
}

bool arch_forbid_clock(void)
{
    return OS(prctl, PR_SET_TSC, PR_TSC_SIGSEGV) == 0;
}
