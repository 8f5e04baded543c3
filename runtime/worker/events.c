/*
 * events.c - everything that stops the program's code in a worker comes here.
 *
 * The signal handler only notes what happened and sends the program through the
 * gate, so that all events are handled on one stack and in one form.
 */
#include "chaos.h"
#include "heap/fresh.h"
#include "track/access.h"
#include "track/map.h"
#include "track/report.h"
#include "worker.h"

enum {
    FAULT_COST_NS = 2200,
    /* A scout lacks the results of the bodies that it skips, and may trip over them. */
    STUMBLES_PER_GAP = 256,
};

static struct {
    siginfo_t info;
    uintptr_t pc;
    bool is_write, is_fetch;
} last;

/* On stale data the program may never reach another marker. */
static void check_progress(void)
{
    static uint64_t instance, spent_ns;
    spent_ns = flow.instance == instance ? spent_ns + TICK_NS : 0;
    instance = flow.instance;
    uint64_t usual = schedule->instance_ns;
    uint64_t budget = worker.mode == SCOUTING ? (usual ? usual : SECOND) + 3 * TICK_NS
                      : usual                 ? 2 * SECOND + 100 * usual
                                              : UINT64_MAX;
    if (spent_ns <= budget)
        return;
    EVENT(EVENT_STOP, STOP_TIMEOUT, 0, worker.mode == SCOUTING);
    worker_give_up();
}

void worker_on_signal(int number, siginfo_t *info, void *frame)
{
    uintptr_t pc = arch_signal_pc(frame);
    bool in_runtime = range_holds(inheritance.runtime, pc) || code_is_decoding();
    bool is_fault =
        number != SIGNAL_KICK && number != SIGPROF && number != SIGALRM && info->si_code > 0;
    if (is_fault && in_runtime)
        worker_give_up();
    if (number == SIGPROF && !in_runtime) {
        check_progress();
        if (worker.mode == RECORDING)
            worker.stub_share = (7 * worker.stub_share + (code_tick(pc) ? SHARE_WHOLE : 0)) / 8;
    }
    if (!is_fault) {
        /* Home asks again if this is no place to stop. */
        bool is_wanted = task_is_wanted();
        if (!is_wanted && (number != SIGALRM || !chaos_state))
            return;
        worker.is_kicked |= is_wanted;
        if (in_runtime)
            return;
        struct context probe;
        probe.pc = pc;
        if (code_locate(&probe) != PLACE_EXACT) {
            code_interrupt();
            return;
        }
    }
    last.info = *info;
    last.info.si_signo = is_fault ? number : SIGNAL_KICK;
    last.pc = pc;
    last.is_write = arch_signal_was_write(frame);
    last.is_fetch = arch_signal_was_fetch(frame);
    arch_signal_to_gate(frame);
}

void worker_meet_unmapped(uintptr_t address)
{
    if (address >= 64 * KIB && address < ADDRESS_LIMIT && worker.mode != SCOUTING)
        worker.lane->outdated = true;
}

/* The instruction at `context` cannot run in a worker. */
static void refuse(struct context *context, enum stop_cause cause, uint64_t detail)
{
    static uint64_t instance;
    static unsigned stumbles;
    stumbles = flow.instance == instance ? stumbles + 1 : 0;
    instance = flow.instance;
    if (worker.mode != SCOUTING || stumbles > STUMBLES_PER_GAP || !code_skip(context))
        task_refuse(context, cause, detail);
}

static void on_signal(struct context *context)
{
    int number = last.info.si_signo;
    context->pc = last.pc;
    if (number == SIGSYS) {
        if (!context_undo_system_call(context, &last.info))
            task_abandon();
        calls_system(context);
        return;
    }
    enum place place = code_locate(context);
    bool is_page_fault = number == SIGSEGV && last.info.si_code != SI_KERNEL;
    /* A stub marks nothing on its way to a page fault, but may have on its way to any other. */
    if (place == PLACE_UNKNOWN ||
        (place == PLACE_IN_STUB && !is_page_fault && worker.mode != SCOUTING))
        task_abandon();
    if (number == SIGNAL_KICK) {
        task_heed(context);
        task_meddle(context);
    } else if (is_page_fault) {
        uintptr_t address = (uintptr_t)last.info.si_addr;
        if (last.is_fetch && map_is_screened(address)) {
            if (!map_admit_code(address))
                refuse(context, STOP_INSTRUCTION, SIGILL);
        } else if (last.is_fetch || !access_fault(context, address, last.is_write)) {
            refuse(context, STOP_ACCESS, address);
        }
    } else if (number == SIGTRAP) { /* the instruction has already run */
        task_abandon();
    } else if (last.pc != context->pc || !code_rescue(context)) {
        refuse(context, STOP_INSTRUCTION, (uint64_t)number);
    }
}

void worker_return(struct context *context, uintptr_t result)
{
    uintptr_t address;
    if (!context_get_return(context, &address, access_read))
        task_abandon();
    context_return(context, address);
    context_set_result(context, result);
}

static void on_hook(struct context *context, enum hook hook)
{
    context->pc = arch_hook_address(hook);
    if (hook == HOOK_bop_begin) {
        markers_begin(context);
        return;
    }
    if (hook == HOOK_bop_end) {
        markers_end(context);
        return;
    }
    if (worker.is_kicked)
        task_heed(context);
    if (hook_info[hook].kind <= ALLOCATOR)
        allocator_call(context, hook);
    else if (hook_info[hook].kind == CLOCK)
        calls_clock(context, hook);
    else if (hook_info[hook].kind == WATCHED)
        calls_watched(context, hook);
    else
        calls_output(context, hook);
}

void worker_event(struct context *context, int event, enum hook hook)
{
    if (event == GATE_SIGNAL) {
        record_pause(FAULT_COST_NS);
        on_signal(context);
        record_resume();
    } else if (event == GATE_HOOK) {
        on_hook(context, hook);
    } else if (event == GATE_RETURN) {
        calls_output_returned(context);
    } else {
        bool sampled;
        struct instruction *instruction = code_caller(event, context, &sampled);
        if (worker.is_kicked)
            task_heed(context);
        if (chaos_one_in(64))
            task_meddle(context);
        if (!access_stub(context, instruction, sampled))
            refuse(context, STOP_ACCESS, 0);
    }
}

struct quick worker_quick(uintptr_t first, uintptr_t second, enum hook hook, uintptr_t sp)
{
    if (hook <= HOOK_bop_end)
        return markers_quick(hook, first, second, sp);
    return worker.is_kicked ? (struct quick){0} : allocator_quick(hook, first, second);
}
