/* Looks for an optional plug-in as it is loaded, and says why there is none. */
#include <dlfcn.h>
#include <stdio.h>

int plugin_count;

static __attribute__((constructor)) void load(void)
{
    if (dlopen("libno-such-plugin.so", RTLD_NOW))
        plugin_count++;
    else
        printf("no plug-in: %s\n", dlerror());
    if (!dlopen("libno-such-plugin.so", RTLD_NOW)) {
        fwrite("again: ", 1, 7, stdout);
        const char *why = dlerror();
        puts(why ? "there is a reason" : "dlerror() gave NULL");
    }
}
