/* Every form of new works inside instances, and the objects can be deleted anywhere.
 *
 * libs: -std=c++17
 * adoption: 30% */
#include "new-and-delete.h"

int main()
{
    new_and_delete();
    return 0;
}
