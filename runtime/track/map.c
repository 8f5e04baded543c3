#include "map.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

#include "layout.h"
#include "private.h"

static struct mapping *const mappings = inheritance.mappings;

/* The index of the first mapping that ends after `address`. */
static size_t search(uintptr_t address)
{
    size_t low = 0, high = inheritance.mapping_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (mappings[middle].range.end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const struct mapping *map_find(uintptr_t address)
{
    size_t at = search(address);
    return at < inheritance.mapping_count && mappings[at].range.start <= address ? &mappings[at]
                                                                                 : NULL;
}

static bool is_screened(const struct mapping *mapping)
{
    return ARCH_SCREENS_CODE && mapping->kind == MAPPING_TRUSTED && mapping->is_executable;
}

bool map_is_screened(uintptr_t address)
{
    return map_find(address) && is_screened(map_find(address));
}

bool map_admit_code(uintptr_t address)
{
    uintptr_t page = round_down(address, PAGE);
    if (ARCH_SCREENS_CODE && !code_is_harmless(page))
        return false;
    return OS(mprotect, page, PAGE, PROT_READ | PROT_EXEC) == 0;
}

bool map_protect_all(void)
{
    for (size_t i = 0; i < inheritance.mapping_count; i++) {
        struct range range = mappings[i].range;
        bool is_trusted = mappings[i].kind == MAPPING_TRUSTED;
        if (is_trusted && !is_screened(&mappings[i]))
            continue;
        long error =
            OS(mprotect, range.start, range.end - range.start, is_trusted ? PROT_READ : PROT_NONE);
        /* A mapping marked MADV_DONTFORK is not here. */
        if (error == -ENOMEM && os_map_at(range.start, range.end - range.start, PROT_NONE))
            mappings[i].kind = MAPPING_FORBIDDEN;
        else if (error)
            return false;
    }
    return true;
}

void map_add(struct mapping mapping)
{
    size_t at = search(mapping.range.start);
    struct mapping *before = at ? &mappings[at - 1] : NULL;
    if (before && before->range.end == mapping.range.start && before->kind == MAPPING_PLAIN &&
        before->is_anonymous && before->is_writable && mapping.is_anonymous) {
        before->range.end = mapping.range.end;
        return;
    }
    if (inheritance.mapping_count == MAX_MAPPINGS)
        worker_give_up();
    memmove(&mappings[at + 1], &mappings[at], (inheritance.mapping_count++ - at) * sizeof mapping);
    mappings[at] = mapping;
}

bool map_ensure(struct range range)
{
    uintptr_t at = round_down(range.start, PAGE), end = round_up(range.end, PAGE);
    while (at < end) {
        size_t index = search(at);
        const struct mapping *next = index < inheritance.mapping_count ? &mappings[index] : NULL;
        if (next && next->range.start <= at) {
            if (!next->is_writable)
                return false;
            at = next->range.end;
            continue;
        }
        struct range hole = {at, next ? min(next->range.start, end) : end};
        if (!os_map_at(hole.start, hole.end - hole.start, PROT_NONE))
            return false;
        map_add((struct mapping){hole, MAPPING_PLAIN, .is_writable = true, .is_anonymous = true});
        at = hole.end;
    }
    return true;
}

bool map_forbid(struct range range)
{
    struct mapping *mapping = &mappings[search(range.start)];
    if (!map_find(range.start) || mapping->range.start != range.start ||
        mapping->range.end != range.end || mapping->kind == MAPPING_TRUSTED)
        return false;
    *mapping = (struct mapping){range, .kind = MAPPING_FORBIDDEN};
    if (OS(mmap, range.start, range.end - range.start, PROT_NONE,
           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0) < 0)
        worker_give_up();
    return true;
}

uintptr_t map_first_free(struct range area)
{
    size_t at = search(area.end);
    return at ? max(mappings[at - 1].range.end, area.start) : area.start;
}

void map_protect(uintptr_t start, size_t size, int protection)
{
    if (OS(mprotect, start, size, protection) < 0)
        worker_give_up();
}
