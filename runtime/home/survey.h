/*
 * survey.h - describes home's address space to the workers that are about to be forked.
 */
#ifndef BOP_HOME_SURVEY_H
#define BOP_HOME_SURVEY_H

#include "os.h"

/* Takes note of the loaded modules, and reserves room for stubs near their code. Returns false if
 * some call would go round the hooks. */
bool survey_modules(void);
/* Whether a module has been loaded or unloaded since. */
bool survey_is_outdated(void);
/* Makes it so. */
void survey_again(void);
/* Fills in the inherited list of mappings. `spared` is left out, like the library itself. */
bool survey_mappings(struct range spared);
/* Whether workers rely on anything in `range` staying as it is. */
bool survey_is_relied_on(struct range range);
/* Whether two addresses were in one mapping at the last fork. */
bool survey_are_neighbours(uintptr_t a, uintptr_t b);
/* Whether the last workers' copy of anything in `range` keeps a file or a segment in use. */
bool survey_holds_object(struct range range);

#endif
