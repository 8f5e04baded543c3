/* The C++ library's delete calls free, which must not be redirected back to it as if it were the
 * allocator's delete.
 *
 * library: aliasing-allocator.c
 * libs: -std=c++17 -laliasing-allocator
 * env: LD_BIND_NOW=1 */
#include "new-and-delete.h"

int main()
{
    new_and_delete();
    return 0;
}
