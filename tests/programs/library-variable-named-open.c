/* A library may have a variable with the name of any hook that ISO C does not reserve.
 * adoption: none (there are no markers)
 * chaos: none (likewise)
 * library: search-lists.c
 * libs: -lsearch-lists
 */
#include <stdio.h>

int search(int start);

int main(void)
{
    printf("%d\n", search(41));
    return 0;
}
