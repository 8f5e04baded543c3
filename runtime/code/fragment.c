/*
 * fragment.c - copies of the program's code in which some instructions are stubs.
 *
 * A fragment starts as one stub and the instructions under its patch. Once the
 * stub proves hot, it is rebuilt with every path that leads on to a stub, so
 * that a loop stays inside it. Calls leave a fragment and nothing returns to
 * one, so the stack only ever holds the program's own addresses.
 */
#include "fragment.h"

#include <string.h>

#include "function.h"
#include "memo.h"
#include "patch.h"
#include "stub.h"

enum {
    MAX_NODES = 600,
    /* Traps or faults at one instruction, after which it is worth looking for a better way in. */
    DETOURS = 8,
    FURTHEST_BACK = 4,
};

struct fragment *fragments[MAX_FRAGMENTS], *fragment_interrupted;
size_t fragment_count;
static struct instruction *stubs[MAX_STUBS + 1];
unsigned stub_count;
uint64_t code_copied;

/* The instructions of the fragment that is being built; each has `visit` set. */
static struct instruction *nodes[MAX_NODES];
static size_t node_count;
static uint32_t visit;

static bool falls_through(const struct instruction *instruction)
{
    return instruction->transfer == GOES_ON || instruction->transfer == BRANCHES;
}

/* Where control can go within a fragment; 0 stands for nowhere. */
static uintptr_t successor(const struct instruction *instruction, int which)
{
    if (which == 0)
        return falls_through(instruction) ? instruction_end(instruction) : 0;
    return instruction->transfer == JUMPS || instruction->transfer == BRANCHES ? instruction->target
                                                                               : 0;
}

static void add_node(uintptr_t address, const struct module *module)
{
    if (node_count == MAX_NODES || !range_holds(module->window.code, address))
        return;
    struct instruction *node = text_fetch(address);
    if (!node || node->visit == visit || !stub_can_copy(node, module->next))
        return;
    /* A call is better made from where it is, so that its return is predicted. */
    if (is_call(node) && !node->is_diverted && (node->has_operand || !text_patch_over(address)))
        return;
    node->visit = visit;
    node->live = 0;
    node->is_shadowed = false;
    node->is_entered = text_patch_over(address) && !node->entry;
    node->is_kept = node->is_diverted || text_patch_over(address);
    nodes[node_count++] = node;
}

/* `links` holds the nodes that follow each one: NULL where control leaves, or there is none. */
static struct instruction *links[MAX_NODES][2];

static void gather(const struct module *module, bool whole)
{
    for (size_t i = 0; i < node_count; i++)
        for (int which = 0; which < 2; which++) {
            uintptr_t next = successor(nodes[i], which);
            bool wanted = next && (whole || (which == 0 && text_patch_over(next)));
            if (wanted)
                add_node(next, module);
            struct instruction *node =
                wanted && range_holds(module->window.code, next) ? text_fetch(next) : NULL;
            links[i][which] = node && node->visit == visit ? node : NULL;
            if (which == 1 && links[i][which])
                node->is_entered = true;
        }
}

/* Finds what is live before each node, and which nodes lead to one that must be kept. */
static void analyse(void)
{
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = node_count; i--;) {
            struct instruction *node = nodes[i];
            uint32_t after = falls_through(node) || node->transfer == JUMPS ? 0 : LIVE_ALL;
            bool kept = node->is_kept;
            for (int which = 0; which < 2; which++) {
                const struct instruction *next = links[i][which];
                after |= next ? next->live : successor(node, which) ? LIVE_ALL : 0;
                kept |= next && next->is_kept;
            }
            uint32_t live = node->uses | (after & ~node->kills);
            changed |= live != node->live || kept != node->is_kept;
            node->live = live;
            node->is_kept = kept;
        }
    }
}

/* Drops the nodes that lead to no stub, and puts the rest in the program's order. */
static void arrange(void)
{
    size_t count = 0;
    for (size_t i = 0; i < node_count; i++) {
        struct instruction *node = nodes[i];
        if (!node->is_kept)
            continue;
        size_t at = count++;
        for (; at && nodes[at - 1]->address > node->address; at--)
            nodes[at] = nodes[at - 1];
        nodes[at] = node;
    }
    node_count = count;
}

/* Where a jump to `address` should go. */
static uintptr_t destination(uintptr_t address)
{
    size_t low = 0, high = node_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (nodes[middle]->address < address)
            low = middle + 1;
        else
            high = middle;
    }
    return low < node_count && nodes[low]->address == address ? nodes[low]->entry : address;
}

static void emit_nodes(struct module *module, struct fragment *fragment)
{
    static struct copy copies[MAX_NODES];
    static uint8_t *onward[MAX_NODES];
    uint32_t busy = 0;
    for (size_t i = 0; i < node_count; i++)
        busy |= registers_changed(nodes[i]);

    uint8_t *at = fragment->start = module->next;
    for (size_t i = 0; i < node_count; i++) {
        copies[i] = stub_plan(nodes, i);
        stub_emit(&at, &copies[i], nodes[i]->live, busy);
        bool adjoins = i + 1 < node_count && nodes[i + 1]->address == instruction_end(nodes[i]);
        onward[i] = NULL;
        if (falls_through(nodes[i]) && !adjoins) {
            emit_jump(&at, 0);
            onward[i] = at;
        }
    }
    for (size_t i = 0; i < node_count; i++) {
        struct copy *copy = &copies[i];
        /* An older stub for an instruction that no longer has one may still run. */
        const uint8_t *approved = stub_emit_rest(&at, copy);
        if (approved)
            nodes[i]->approved = (uintptr_t)approved;
        nodes[i]->fragment = fragment;
        if (!nodes[i]->is_shadowed)
            text_set_entry(nodes[i], (uintptr_t)copy->start);
        fragment->copies[i] =
            (struct placed){nodes[i],
                            copy->start,
                            copy->access,
                            copy->push,
                            copy->countdown,
                            {onward[i], copy->branch},
                            .spilled = copy->spills ? copy->scratch : NO_REGISTER};
        fragment->own_stubs += nodes[i]->is_diverted;
    }
    for (size_t i = 0; i < node_count; i++) {
        if (copies[i].branch)
            aim(copies[i].branch, destination(nodes[i]->target));
        if (onward[i])
            aim(onward[i], destination(instruction_end(nodes[i])));
    }
    fragment->end = at;
    text_publish(fragment->start, at);
    module->next = (uint8_t *)round_up((uintptr_t)at, 64);
}

bool fragment_has_space(const struct module *module)
{
    return module && fragment_count < MAX_FRAGMENTS &&
           module->window.room.end - (uintptr_t)module->next > (size_t)MAX_NODES * LONGEST_COPY;
}

void fragment_build(struct instruction *root, const struct fragment *old, bool whole)
{
    struct module *module = text_module(root->address);
    text_begin_decoding();
    visit++;
    node_count = 0;
    add_node(root->address, module);
    root->is_entered |= !root->entry;
    for (size_t i = 0; old && i < old->copy_count; i++)
        if (old->copies[i].instruction->is_patched)
            add_node(old->copies[i].instruction->address, module);
    gather(module, whole);
    text_end_decoding();
    code_copied += node_count;
    analyse();
    arrange();

    struct fragment *fragment =
        text_allocate(sizeof *fragment + node_count * sizeof(struct placed));
    fragment->is_whole = whole;
    fragment->reluctance = old ? old->reluctance : 0;
    fragment->stub_count = stub_count;
    fragment->copy_count = node_count;
    emit_nodes(module, fragment);
    fragments[fragment_count++] = fragment;
}

struct fragment *fragment_at(const uint8_t *pc)
{
    for (size_t i = fragment_count; i--;)
        if (pc >= fragments[i]->start && pc < fragments[i]->end)
            return fragments[i];
    return NULL;
}

enum place code_locate(struct context *context)
{
    uint8_t *pc = (uint8_t *)context->pc;
    fragment_interrupted = NULL;
    if (!text_is_generated(context->pc))
        return PLACE_EXACT;
    fragment_interrupted = fragment_at(pc);
    for (size_t i = 0; fragment_interrupted && i < fragment_interrupted->copy_count; i++) {
        const struct placed *copy = &fragment_interrupted->copies[i];
        if (pc != copy->start && pc != copy->access && pc != copy->push)
            continue;
        context->pc = copy->instruction->address;
        if (pc != copy->access)
            return PLACE_EXACT;
        stub_undo(copy->instruction, copy->spilled, context);
        return PLACE_IN_STUB;
    }
    return PLACE_UNKNOWN;
}

/* Has the program enter a whole fragment at `instruction`, or at the patch that covers it. */
static bool enter_at(struct instruction *instruction)
{
    if (!fragment_has_space(text_module(instruction->address)))
        return false;
    text_patch(instruction);
    struct instruction *root = text_patch_over(instruction->address);
    if (!root)
        return false;
    root->entry = 0;
    fragment_build(root, NULL, true);
    return true;
}

/* For an instruction that has no room for a patch. */
static void enter_before(struct instruction *instruction)
{
    for (int i = 0; instruction && i < FURTHEST_BACK; i++) {
        instruction = function_ways_in(instruction->address).before;
        if (instruction && enter_at(instruction))
            return;
    }
}

bool fragment_holds(const struct fragment *fragment, const struct instruction *instruction)
{
    /* The copies are in the program's order. */
    if (!fragment->copy_count || instruction->address < fragment->copies[0].instruction->address ||
        instruction->address > fragment->copies[fragment->copy_count - 1].instruction->address)
        return false;
    for (size_t i = 0; i < fragment->copy_count; i++)
        if (fragment->copies[i].instruction == instruction)
            return true;
    return false;
}

/* Older fragments may leave for an instruction that a patch has since come to cover. */
static void aim_exits_at(const struct instruction *target)
{
    for (size_t i = 0; i < fragment_count; i++)
        for (const struct placed *copy = fragments[i]->copies;
             copy < fragments[i]->copies + fragments[i]->copy_count; copy++)
            for (int which = 0; which < 2; which++)
                if (copy->jumps[which] && successor(copy->instruction, which) == target->address &&
                    !fragment_holds(fragments[i], target))
                    aim(copy->jumps[which], target->entry);
}

/* Whether an instruction has just come to be worth the trouble, or is so again. */
static bool is_detour_due(struct instruction *instruction)
{
    unsigned count = ++instruction->profile.rescues;
    return count >= DETOURS && !(count & (count - 1));
}

bool code_rescue(struct context *context)
{
    struct instruction *patched = text_patch_over(context->pc);
    if (!patched || patched->address == context->pc)
        return false;
    struct instruction *target = text_fetch(context->pc);
    struct module *module = text_module(context->pc);
    if (!target || !fragment_has_space(module) || !stub_can_copy(target, module->next) ||
        (is_call(target) && target->has_operand && !target->is_diverted)) {
        text_unpatch(patched);
        return true;
    }
    if (!target->entry)
        fragment_build(target, patched->fragment, patched->fragment->is_whole);
    if (target->profile.rescues % DETOURS == 1)
        aim_exits_at(target);
    struct ways_in ways =
        is_detour_due(target) ? function_ways_in(context->pc) : (struct ways_in){0};
    /* Copies of the branches that come here go straight to its copy. */
    for (size_t i = 0; i < ways.branch_count; i++)
        if (!enter_at(ways.branches[i]))
            enter_before(ways.branches[i]);
    context->pc = target->entry;
    return true;
}

void code_interrupt(void)
{
    code_forget();
    memset(counter((int)stub_count), 0, stub_count * sizeof(int32_t));
}

struct instruction *code_fetch(uintptr_t address)
{
    struct instruction *instruction = text_fetch(address);
    return instruction && instruction->form != FORM_NONE ? instruction : NULL;
}

struct instruction *code_caller(int stub, struct context *context, bool *sampled)
{
    *sampled = *counter(stub) < 0 || !is_rewritten(stubs[stub]);
    if (*sampled)
        *counter(stub) = SAMPLE_PERIOD;
    context->pc = stubs[stub]->address;
    return stubs[stub];
}

static bool is_current(const struct fragment *fragment, const struct instruction *instruction)
{
    return !fragment || fragment == instruction->fragment;
}

bool code_divert(struct instruction *instruction, const struct context *context, uintptr_t address)
{
    struct module *module = text_module(instruction->address);
    stub_adapt(instruction, context, address);
    sample_note_return(instruction);
    bool is_ready = instruction->is_diverted && is_current(fragment_interrupted, instruction);
    if (!is_ready && (!fragment_has_space(module) || !stub_can_copy(instruction, module->next) ||
                      (!instruction->stub && stub_count == MAX_STUBS)))
        return false;
    if (!instruction->stub) {
        instruction->stub = (int)++stub_count;
        stubs[stub_count] = instruction;
        *counter(instruction->stub) = SAMPLE_PERIOD;
    }
    /* A copy that is not a stub is no way in. */
    if (!instruction->is_diverted)
        instruction->entry = 0;
    instruction->is_diverted = true;
    instruction->profile.idle_runs = 0;
    if (!fragment_interrupted)
        text_patch(instruction);
    if (is_ready)
        text_set_entry(instruction, instruction->entry);
    else
        fragment_build(instruction, fragment_interrupted,
                       fragment_interrupted && fragment_interrupted->is_whole);
    if (!fragment_interrupted && !text_patch_over(instruction->address) &&
        is_detour_due(instruction))
        enter_before(instruction);
    return true;
}
