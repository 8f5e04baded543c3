/* An error that a library's constructor has left is still there for dlerror() in main.
 * adoption: none (there are no markers)
 * chaos: none (likewise)
 * library: defers-error.c
 * libs: -ldefers-error
 */
#include <stdio.h>

const char *back_end_error(void);

int main(void)
{
    const char *error = back_end_error();
    puts(error ? error : "all is well");
    return 0;
}
