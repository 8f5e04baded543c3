/* Any text in a BOP_* variable gives usable settings. The first byte chooses the variable. */
#include "settings.h"

#include <stdlib.h>
#include <string.h>

#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!size)
        return 0;
    enum setting_id id = data[0] % SETTING_COUNT;
    /* A path would name a plug-in, to be loaded and run. */
    if (id == SETTING_POLICY && memchr(data, '/', size))
        return 0;
    char *text = strndup((const char *)data + 1, size - 1);
    struct settings settings;
    setenv(setting_table[id].variable, text, 1);
    settings_capture();
    settings_load(&settings);
    assert(settings.workers <= MAX_WORKERS);
    assert(!settings.stats_path || *settings.stats_path == '/');
    unsetenv(setting_table[id].variable);
    free(text);
    return 0;
}
