#include "flow.h"

#include <string.h>
#include <sys/auxv.h>
#include <sys/resource.h>

struct flow flow;
struct range flow_stack;
void (*flow_peek)(void *to, uintptr_t address, size_t size);

/* Pairs of regions in one function, one inside the other. */
static struct nesting {
    const struct bop_site_ *outer, *inner;
} nestings[64];
static size_t nesting_count;

void flow_measure_stack(void)
{
    struct rlimit limit = {0};
    /* The program's name is the first thing that the kernel puts on the stack. */
    const char *name = (const char *)getauxval(AT_EXECFN);
    OS(prlimit64, 0, RLIMIT_STACK, NULL, &limit);
    flow_stack.end = round_up((uintptr_t)name + strlen(name) + 1, PAGE);
    flow_stack.start = flow_stack.end - round_down(min(limit.rlim_cur, GIB), PAGE) + PAGE;
}

static bool is_known(const struct bop_site_ *outer, const struct bop_site_ *inner)
{
    for (size_t i = 0; i < nesting_count; i++)
        if (nestings[i].outer == outer && nestings[i].inner == inner)
            return true;
    return false;
}

bool flow_is_inner_site(const struct bop_site_ *site)
{
    return is_known(flow.site, site);
}

bool flow_learn_nesting(void)
{
    const struct bop_site_ *outer = flow.unfinished;
    flow.unfinished = NULL;
    if (nesting_count == COUNT_OF(nestings) || is_known(outer, flow.site))
        return false;
    nestings[nesting_count++] = (struct nesting){outer, flow.site};
    return true;
}

unsigned long flow_pad(uintptr_t frame, uintptr_t sp)
{
    /* Compilers add up to this much to an alloca, to keep the stack aligned. */
    enum { SLACK = 8, MOST_SLACK = 128 };
    size_t distance = sp % PAGE, asked = flow.pad_asked;
    flow.pad_asked = 0;
    if (asked && flow.pad_count) {
        struct pad *pad = &flow.pads[flow.pad_count - 1];
        size_t slack = pad->sp - sp - asked;
        pad->sp = sp;
        /* The first try shows how much this compiler adds. There is no third. */
        return distance && slack <= MOST_SLACK && asked < PAGE
                   ? (flow.pad_asked = (uint32_t)(distance + PAGE - slack))
                   : 0;
    }
    if (!distance)
        return 0;
    while (flow.pad_count && flow.pads[flow.pad_count - 1].sp < sp)
        flow.pad_count--;
    /* One pad for each activation, few in all, and none where the stack could run out. */
    if (flow.pad_count == MAX_PADS ||
        (flow.pad_count && flow.pads[flow.pad_count - 1].frame == frame) ||
        excess(sp, flow_stack.start) < flow_stack.end - sp)
        return 0;
    flow.pads[flow.pad_count++] = (struct pad){frame, sp};
    return flow.pad_asked = (uint32_t)(distance - SLACK);
}
