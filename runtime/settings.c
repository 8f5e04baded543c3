/*
 * settings.c - the BOP_* environment variables, and the options that set them.
 *
 * Runs inside the user's program: no stdio stream and no descriptor left open.
 * settings_capture runs at the start of every preloaded process, so it only copies.
 */
#include "settings.h"
#include "cores.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

static struct {
    bool too_long[SETTING_COUNT];
    char text[SETTING_COUNT][PATH_MAX];
} captured;

static bool parse_workers(const char *text, struct settings *settings, char *why, size_t why_size)
{
    unsigned long workers = strtoul(text, NULL, 10);
    if (!*text || text[strspn(text, "0123456789")] || workers > MAX_WORKERS) {
        (void)snprintf(why, why_size, "expected a whole number from 0 to %d", MAX_WORKERS);
        return false;
    }
    settings->workers = workers;
    return true;
}

static bool parse_policy(const char *text, struct settings *settings, char *why, size_t why_size)
{
    return policy_choose(text, &settings->policy, why, why_size);
}

static bool parse_clocks(const char *text, struct settings *settings, char *why, size_t why_size)
{
    settings->overlap_clocks = strcmp(text, "overlap") == 0;
    if (settings->overlap_clocks || strcmp(text, "ordered") == 0)
        return true;
    (void)snprintf(why, why_size, "expected ordered or overlap");
    return false;
}

/* Returns 0 if the file could be written, else an errno value. Creates nothing. */
static int probe_output(const char *path)
{
    struct stat status;
    if (stat(path, &status) == 0) {
        if (S_ISDIR(status.st_mode))
            return EISDIR;
        return access(path, W_OK) == 0 ? 0 : errno;
    }
    if (errno != ENOENT || !*path)
        return errno;
    char folder[PATH_MAX];
    const char *slash = strrchr(path, '/');
    (void)snprintf(folder, sizeof folder, "%.*s.", slash ? (int)(slash + 1 - path) : 0, path);
    return access(folder, W_OK | X_OK) == 0 ? 0 : errno;
}

static bool parse_output(const char *text, const char **path, char *why, size_t why_size)
{
    int error = probe_output(text);
    if (error)
        (void)snprintf(why, why_size, "expected a file that can be written (%s)",
                       strerrordesc_np(error));
    else
        *path = text;
    return !error;
}

static bool parse_stats(const char *text, struct settings *settings, char *why, size_t why_size)
{
    return parse_output(text, &settings->stats_path, why, why_size);
}

static bool parse_outcomes(const char *text, struct settings *settings, char *why, size_t why_size)
{
    return parse_output(text, &settings->outcomes_path, why, why_size);
}

const struct setting setting_table[SETTING_COUNT] = {
    [SETTING_WORKERS] = {.variable = "BOP_WORKERS",
                         .option = "workers",
                         .argument = "N",
                         .help = "speculative processes (default: usable cores - 1)",
                         .fallback = "using one fewer than the usable cores",
                         .parse = parse_workers},
    [SETTING_POLICY] = {.variable = "BOP_POLICY",
                        .option = "policy",
                        .argument = "POLICY",
                        .help = "NAME[,KEY=VALUE...] or a plug-in (default: " POLICY_DEFAULT ")",
                        .fallback = "using " POLICY_DEFAULT,
                        .parse = parse_policy},
    [SETTING_CLOCKS] = {.variable = "BOP_CLOCKS",
                        .option = "overlap-clocks",
                        .implied = "overlap",
                        .help = "let instances keep their own clock readings",
                        .fallback = "using ordered",
                        .parse = parse_clocks},
    [SETTING_STATS] = {.variable = "BOP_STATS",
                       .option = "stats",
                       .argument = "FILE",
                       .help = "write statistics as JSON at exit",
                       .fallback = "writing no statistics",
                       .parse = parse_stats},
    [SETTING_OUTCOMES] = {.variable = "BOP_OUTCOMES",
                          .option = "outcomes",
                          .argument = "FILE",
                          .help = "record each outcome, 1 or 0, for bop replay",
                          .fallback = "recording no outcomes",
                          .parse = parse_outcomes},
};

static bool starts_with_relative_path(enum setting_id id, const char *text)
{
    if (!*text || *text == '/')
        return false;
    if (id == SETTING_POLICY)
        return text[strcspn(text, "/,")] == '/';
    return id == SETTING_STATS || id == SETTING_OUTCOMES;
}

bool setting_anchor(enum setting_id id, const char *text, char *anchored, size_t size)
{
    size_t used = 0;
    /* A comma would end a plug-in's path, so below such a folder the path stays relative. */
    if (starts_with_relative_path(id, text) && getcwd(anchored, size) &&
        !(id == SETTING_POLICY && strchr(anchored, ','))) {
        used = strlen(anchored);
        anchored[used++] = '/';
    }
    bool fits = memccpy(anchored + used, text, '\0', size - used) != NULL;
    if (!fits)
        anchored[size - 1] = '\0';
    return fits;
}

/* A script that was saved with CRLF line ends leaves a CR at the end of each value. */
static void trim_line_end(char *text)
{
    for (char *end = strchr(text, '\0'); end > text && (end[-1] == '\r' || end[-1] == '\n');)
        *--end = '\0';
}

void settings_capture(void)
{
    int saved_errno = errno;
    for (enum setting_id id = 0; id < SETTING_COUNT; id++) {
        /* These name code to load and files to write, so a setuid program must ignore them. */
        const char *text = secure_getenv(setting_table[id].variable);
        text = text && text[strspn(text, "\r\n")] ? text : NULL;
        /* Most processes set none, and then dirty no page here. */
        if (text || captured.text[id][0])
            captured.too_long[id] =
                !setting_anchor(id, text ? text : "", captured.text[id], PATH_MAX);
    }
    errno = saved_errno;
}

static void complain(const struct setting *setting, const char *text, const char *why)
{
    char line[1024];
    (void)snprintf(line, sizeof line, "bop: %s=%.300s: %.600s; %s", setting->variable, text, why,
                   setting->fallback);
    size_t length = 0;
    for (; line[length]; length++)
        if ((unsigned char)line[length] < ' ' || line[length] == '\x7f')
            line[length] = '?';
    line[length++] = '\n';
    (void)!write(STDERR_FILENO, line, length);
}

void settings_load(struct settings *settings)
{
    *settings = (struct settings){.workers = UINT_MAX};
    char why[512];
    policy_choose(POLICY_DEFAULT, &settings->policy, why, sizeof why);

    for (enum setting_id id = 0; id < SETTING_COUNT; id++) {
        const struct setting *setting = &setting_table[id];
        char *text = captured.text[id];
        trim_line_end(text);
        if (captured.too_long[id])
            complain(setting, text, "the value is too long");
        else if (*text && !setting->parse(text, settings, why, sizeof why))
            complain(setting, text, why);
    }

    settings->cores = cores_usable();
    if (settings->workers == UINT_MAX)
        settings->workers = MIN(settings->cores - 1, MAX_WORKERS);
}
