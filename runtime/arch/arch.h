/*
 * arch.h - what the runtime needs from a processor.
 *
 * Nothing outside arch/ names a register or an instruction. Each processor's
 * context.h also defines:
 *
 *     ARCH_HAS_OLD_CALLS  whether the kernel has open, stat and the like beside their *at forms
 *     ARCH_OWN_CALLS      the system calls that this folder's code makes in a worker
 *     ARCH_BASE_VERSION   the C library's first version
 *     ARCH_SPAWN_VERSION  the current version of posix_spawn in the C library
 *     ARCH_SCREENS_CODE   whether a worker may run only pages that code_is_harmless() passes
 */
#ifndef BOP_ARCH_H
#define BOP_ARCH_H

#include <signal.h>

#include "os.h"
#if defined(__x86_64__)
#include "x86_64/context.h"
#elif defined(__aarch64__)
#include "aarch64/context.h"
#endif

/* Registers. */

/* Returns NULL if this processor and process can speculate, or else the reason. */
const char *arch_start(void);
/* Whether the program has since taken up something that it can without a call to the C library. */
bool arch_has_changed(void);
uintptr_t arch_thread_pointer(void);
/* At a function's entry. */
uintptr_t context_argument(const struct context *context, unsigned index);
/* Access to the program's memory. Each returns false, having done nothing, if it cannot. */
typedef bool memory_reader(void *to, uintptr_t from, size_t size);
typedef bool memory_writer(uintptr_t to, const void *from, size_t size);
/* The return address at a function's entry, which may be on the stack. */
bool context_get_return(const struct context *context, uintptr_t *address, memory_reader *read);
bool context_set_return(struct context *context, uintptr_t address, memory_writer *write);
/* The stack pointer as it will be after the return. */
uintptr_t context_caller_sp(const struct context *context);
/* Leaves the function that was just entered. */
void context_return(struct context *context, uintptr_t address);
void context_set_result(struct context *context, uintptr_t result);
/* At a system call instruction. */
void context_system_call(const struct context *context, long *number, uintptr_t arguments[6]);
void context_pass_system_call(struct context *context, long result);
/* The registers that are live just after a call. */
void context_entry(const struct context *context, struct entry *entry);
bool entries_agree_on_place(const struct entry *a, const struct entry *b);
void context_dwarf_registers(const struct context *context, uint64_t to[DWARF_REGISTERS]);
/* How many bytes of a complete context matter. */
size_t context_size(const struct context *context);

/* Home. */

/* The loader's function that binds a module's lazy call, from that module's table of calls; or
 * NULL. */
typedef void arch_binder(uintptr_t module, size_t index);
arch_binder *arch_find_binder(const uintptr_t *call_table);
/* Whether a call that leads to `code` has yet to be bound. The program may have redirected it. */
bool arch_leads_to_binder(uintptr_t code);

void arch_dispatch_gate(void);
void arch_begin_gate(void);
uintptr_t arch_hook_address(unsigned hook);
/* Sets the signal mask and goes on with the program. */
_Noreturn void context_resume(const struct context *context, uint64_t signal_mask);
/*
 * Calls `function` with the stack just below where `context` is kept. Unwinding
 * goes on from there to the program's frames.
 */
_Noreturn void context_run_below(struct context *context, void (*function)(struct context *));
/*
 * Makes the call that `context` has just entered, with `stack_bytes` of its
 * stack arguments, and returns the result. Updates floating-point state alone.
 */
uintptr_t context_invoke(struct context *context, uintptr_t function, size_t stack_bytes);
/* Calls `function` on the runtime's stack. */
_Noreturn void context_run_aside(struct context *context, void (*function)(struct context *));

/* Workers. */

/* Why a worker's gate was entered. */
enum gate {
    GATE_SIGNAL = -1,
    GATE_HOOK = -2,
    GATE_RETURN = -3,
    /* Any other value is a stub's number. */
};

/* Gates. Those for hooks take the hook's number, and the quick one tries `worker_quick` first. */
void arch_hook_gate(void);
void arch_quick_gate(void);
void arch_return_gate(void);
/* The stack on which the quick gate may return by itself. */
extern struct range arch_quick_stack;

/* The filter must let this address and `os_call` make system calls. */
extern const char arch_syscall_return[];
void arch_signal_return(void);
/* In a signal handler: where the program was, and a way to go on at the gate instead. */
uintptr_t arch_signal_pc(const void *frame);
bool arch_signal_was_write(const void *frame);
bool arch_signal_was_fetch(const void *frame);
void arch_signal_to_gate(void *frame);
/* Turns the context of a trapped system call into the one just before it. */
bool context_undo_system_call(struct context *context, const siginfo_t *info);
/* Makes the processor's own clock trap. */
bool arch_forbid_clock(void);

/*
 * A worker's gate saves only the registers that the runtime uses. These fetch
 * and load the others; at a call few of them are live.
 */
void context_complete(struct context *context, bool at_call);
void context_install(const struct context *context);
_Noreturn void context_enter_worker(const struct context *context);

#endif
