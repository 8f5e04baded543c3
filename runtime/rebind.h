/*
 * rebind.h - changes where loaded modules find a function.
 */
#ifndef BOP_REBIND_H
#define BOP_REBIND_H

#include "os.h"

/* Set once the program has called mprotect. Rebinding then checks each page that it changes. */
extern bool rebind_doubts_protections;

/* The function called `name` in the module that holds `inside`, or in any if that is 0. */
uintptr_t rebind_find(uintptr_t inside, const char *name);
/* Has the module that holds `inside` call `replacement` for the function called `name`. */
void rebind_import(uintptr_t inside, const char *name, uintptr_t replacement);
/* Likewise for the program's own calls, but not for the pointers that it takes to the function. */
void rebind_program_call(const char *name, uintptr_t replacement);
/* Whether any module calls a function whose name begins so. */
bool rebind_is_imported(const char *prefix);
/* The first function called `name` in the modules that were loaded after this library. */
uintptr_t rebind_find_later(const char *name);
/* The addresses of the module that holds `inside`; empty if none does. */
struct range rebind_extent(uintptr_t inside);
/* Whether any module has been loaded since the program started. */
bool rebind_has_later_modules(void);
bool rebind_share_module(uintptr_t a, uintptr_t b);
/* Whether a module that was loaded before this library defines `name`. */
bool rebind_is_defined_earlier(const char *name);

struct rebinding {
    uintptr_t original, replacement;
};

/* Has every other module, loaded now or later, call the replacements. It can fail. */
bool rebind_everywhere(const struct rebinding *list, size_t count);
/* Has only later lookups find the replacements, whichever module they search. */
void rebind_lookups(const struct rebinding *list, size_t count);

/*
 * Binds the calls that the loader would bind at their first use. A worker that
 * bound one itself would have read a slot that home has since changed.
 */
void rebind_lazy_calls(void);

#endif
