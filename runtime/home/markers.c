/*
 * markers.c - what the markers do in home.
 *
 * Most only count an instance. One stops the program when there is something
 * to adopt, a decision to take, or a worker's request to serve.
 */
#include <bop.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/single_threaded.h>

#include "chaos.h"
#include "collect.h"
#include "company.h"
#include "frames.h"
#include "home.h"
#include "hooks.h"
#include "plan.h"
#include "settings.h"
#include "stats.h"
#include "team.h"

enum { BRIEF_NS = 50000 };

struct settings home_settings;
uint64_t chaos_state;

static __attribute__((constructor)) void capture_settings(void)
{
    settings_capture();
}

static bool is_under_valgrind(void)
{
    const char *preloaded = getenv("LD_PRELOAD");
    return preloaded && strstr(preloaded, "vgpreload");
}

static void start(void)
{
    int saved = errno;
    hooks_resolve();
    settings_load(&home_settings);
    stats_start();
    const char *seed = secure_getenv("BOP_CHAOS");
    if (seed)
        chaos_stir(strtoull(seed, NULL, 10));
    flow_measure_stack();
    if (!home_settings.workers)
        team_forbid("there are no workers");
    else if (company_has_sanitizer() || is_under_valgrind())
        team_forbid("the program runs under a sanitizer or valgrind");
    else if (company_hides_hooks())
        team_forbid("libbop.so was loaded after the C library");
    else if (team_obstacle)
        team_forbid(team_obstacle); /* it matters, and is logged, only now that there is a marker */
    errno = saved;
}

static unsigned long ignore(const struct bop_site_ *site, uintptr_t frame)
{
    (void)site;
    (void)frame;
    return BOP_RUN_;
}

static __attribute__((noinline)) unsigned long give_way_to_threads(void)
{
    static atomic_flag is_done = ATOMIC_FLAG_INIT;
    if (atomic_flag_test_and_set(&is_done))
        return BOP_RUN_;
    if (!flow_stack.end)
        start();
    hook_slots[HOOK_bop_begin] = hook_slots[HOOK_bop_end] = (uintptr_t)ignore;
    team_forbid("the program has threads");
    return BOP_RUN_;
}

/* Going from one region to another stops the program, which brief ones cannot afford. */
static struct region *region_for(const struct bop_site_ *site)
{
    struct region *last = plan.region, *own = last && last->site == site ? last : region_find(site);
    bool is_brief = last && last->instance_ns < BRIEF_NS && region_is_fleeting(own);
    return is_brief ? last : own;
}

static __attribute__((noinline)) unsigned long begin_instance(const struct bop_site_ *site,
                                                              uintptr_t frame, uintptr_t sp)
{
    if (!flow_stack.end)
        start();
    if (flow_is_nested(site, frame)) {
        flow_begin_nested(frame);
        return BOP_RUN_;
    }
    struct region *region = region_for(site);
    bool is_declined = region->declined || team_obstacle;
    unsigned long pad = schedule || !is_declined ? flow_pad(frame, sp) : 0;
    if (pad)
        return pad;
    flow_begin(site, frame);
    bool is_due = !team_obstacle &&
                  (region != plan.region || (!is_declined && flow.instance >= plan.next_decision));
    plan.region = region;
    region->declined -= region->declined != 0;
    plan.is_declined = is_declined;
    if (schedule) {
        is_due |= flow.instance >= plan.next_stop || schedule->requests != plan.requests;
        if (!is_due)
            plan_publish_position();
    }
    return is_due && frames_are_main_at_marker(sp) ? HOME_STOP : BOP_RUN_;
}

unsigned long home_begin(const struct bop_site_ *site, uintptr_t frame, uintptr_t sp)
{
    struct region *region = plan.region;
    if (!__libc_single_threaded)
        return give_way_to_threads();
    if (!region || region->site != site || !region->declined || schedule || flow.frame)
        return begin_instance(site, frame, sp);
    region->declined--;
    flow_begin(site, frame);
    return BOP_RUN_;
}

unsigned long home_end(const struct bop_site_ *site, uintptr_t frame)
{
    (void)site;
    if (!__libc_single_threaded)
        return BOP_RUN_;
    if (!flow.frame && flow.unfinished && flow_learn_nesting())
        collect_need = NEED_FORK;
    flow_end(frame);
    return BOP_RUN_;
}
