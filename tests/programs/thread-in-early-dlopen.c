/* A thread's first call of a hook must not wait for the loader's lock, which its creator holds.
 * adoption: none (there are no markers)
 * chaos: none (likewise)
 * library: starts-helper.c loads-helper.c
 * libs: -lloads-helper
 */
#include "work.h"

extern int has_helper;

int main(void)
{
    REQUIRE(has_helper);
    return 0;
}
