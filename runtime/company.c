#include "company.h"

#include <sys/auxv.h>

#include "rebind.h"

extern void __asan_init(void) __attribute__((weak));
extern void __hwasan_init(void) __attribute__((weak));
extern void __lsan_init(void) __attribute__((weak));
extern void __msan_init(void) __attribute__((weak));
extern void __tsan_init(void) __attribute__((weak));

static const char sign_of_libc[] = "gnu_get_libc_version";

bool company_has_sanitizer(void)
{
    return __asan_init || __hwasan_init || __lsan_init || __msan_init || __tsan_init;
}

bool company_hides_hooks(void)
{
    return rebind_is_defined_earlier(sign_of_libc);
}

static struct range libc(void)
{
    static struct range extent;
    if (!extent.end)
        extent = rebind_extent(rebind_find(0, sign_of_libc));
    return extent;
}

uintptr_t company_libc_function(const char *name)
{
    return rebind_find(libc().start, name);
}

/* dlsym passes over glibc's debugging allocator, whose functions have only hidden versions. */
uintptr_t company_allocator_function(const char *name, uintptr_t found)
{
    uintptr_t next =
        !company_has_sanitizer() && range_holds(libc(), found) ? rebind_find_later(name) : 0;
    return next && !range_holds(libc(), next) && !rebind_share_module(next, (uintptr_t)libc)
               ? next
               : found;
}

/* The C library sends calls for some clocks straight to the vDSO. */
bool company_is_libc(enum hook hook)
{
    return range_holds(libc(), hook_next[hook]) ||
           (hook_info[hook].kind == CLOCK &&
            rebind_share_module(hook_next[hook], getauxval(AT_SYSINFO_EHDR)));
}

bool company_has_plain_allocator(void)
{
    /* Of jemalloc, tcmalloc and mimalloc. */
    static const char *const signs[] = {"mallctl", "tc_malloc", "mi_malloc"};
    struct range allocator = rebind_extent(hook_next[HOOK_malloc]);
    bool is_plain = company_is_libc(HOOK_malloc);
    for (size_t i = 0; !is_plain && i < COUNT_OF(signs); i++)
        is_plain = rebind_find(allocator.start, signs[i]);
    /* tcmalloc's debugging form checks each block's bounds, and that delete matches new. */
    is_plain &= !rebind_find(allocator.start, "_ZN11MallocBlock10alloc_map_E");
    for (enum hook hook = 0; hook < HOOK_COUNT; hook++)
        if (hook_info[hook].kind == ALLOCATOR)
            is_plain &= company_is_libc(hook) || range_holds(allocator, hook_next[hook]);
    return is_plain;
}
