/* A library's constructor can print what dlerror() says, though no hook has been looked up yet.
 * adoption: none (there are no markers)
 * chaos: none (likewise)
 * library: optional-plugin.c
 * libs: -loptional-plugin
 */
#include <stdio.h>

extern int plugin_count;

int main(void)
{
    printf("%d plug-ins\n", plugin_count);
    return 0;
}
