#include "audit.h"

#include "flow.h"
#include "home.h"

enum {
    STRETCH_TASKS = 8,
    /* Differences this small, in percent, are noise or overheads that are counted elsewhere. */
    TOLERANCE = 25,
    HIGHEST_DISCOUNT = 90,
};

void audit_restart(struct audit *audit)
{
    *audit = (struct audit){.discount = audit->discount};
}

void audit_note_run(struct audit *audit, uint64_t elapsed_ns, uint64_t instances)
{
    uint64_t each_ns = elapsed_ns / instances;
    audit->shortest_ns = audit->own_instances ? min(audit->shortest_ns, each_ns) : each_ns;
    audit->longest_ns = max(audit->longest_ns, each_ns);
    audit->own_ns += elapsed_ns;
    audit->own_instances += instances;
}

static void conclude(struct audit *audit, uint64_t now)
{
    if (!audit->own_instances || !audit->claimed_ns ||
        2 * audit->longest_ns > 3 * audit->shortest_ns)
        return;
    uint64_t alone_ns =
        (flow.instance - audit->start_instance) * audit->own_ns / audit->own_instances;
    uint64_t saved_ns = excess(alone_ns, now - audit->start_ns);
    uint64_t shortfall = excess(100, 100 * saved_ns / audit->claimed_ns);
    audit->discount = (unsigned)(audit->discount +
                                 (shortfall > TOLERANCE ? min(shortfall, HIGHEST_DISCOUNT) : 0)) /
                      2;
}

uint64_t audit_adopted(struct audit *audit, uint64_t adopted_ns)
{
    audit->claimed_ns += adopted_ns;
    if (!audit->start_ns || ++audit->tasks == STRETCH_TASKS) {
        uint64_t now = home_clock();
        if (audit->start_ns)
            conclude(audit, now);
        audit_restart(audit);
        audit->start_ns = now;
        audit->start_instance = flow.instance;
    }
    return adopted_ns - adopted_ns * audit->discount / 100;
}
