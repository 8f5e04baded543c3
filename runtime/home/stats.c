#include "stats.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "flow.h"
#include "home.h"
#include "plan.h"
#include "settings.h"

enum { FORMAT_VERSION = 1, MAX_OUTCOMES = 64 << 20, OUTCOMES_PER_LINE = 100 };

struct stats stats;

static long owner;
static char *outcomes;
static size_t outcomes_length;

void stats_note_outcome(bool success, uint64_t instances)
{
    for (; outcomes && instances && outcomes_length + 2 < MAX_OUTCOMES; instances--) {
        if (outcomes_length % (OUTCOMES_PER_LINE + 1) == OUTCOMES_PER_LINE)
            outcomes[outcomes_length++] = '\n';
        outcomes[outcomes_length++] = success ? '1' : '0';
    }
}

/* A name such as /dev/stderr can lead to a file that holds the program's own output. */
static long open_output(const char *path)
{
    struct stat named, own;
    bool exists = OS(newfstatat, AT_FDCWD, path, &named, 0) == 0;
    for (int fd = STDOUT_FILENO; exists && fd <= STDERR_FILENO; fd++)
        if (OS(newfstatat, fd, "", &own, AT_EMPTY_PATH) == 0 && own.st_ino == named.st_ino &&
            own.st_dev == named.st_dev)
            return OS(fcntl, fd, F_DUPFD_CLOEXEC, 0);
    return OS(openat, AT_FDCWD, path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
}

static void save(const char *variable, const char *path, const char *text, size_t length)
{
    long fd = open_output(path), result = fd;
    for (size_t done = 0; result >= 0 && done < length; done += (size_t)result)
        result = OS(write, fd, text + done, length - done);
    if (fd >= 0)
        OS(close, fd);
    if (result < 0)
        dprintf(STDERR_FILENO, "bop: %s: cannot write %s: %s\n", variable, path,
                strerror((int)-result));
}

static size_t format(char *text)
{
    const struct {
        const char *label;
        uint64_t value;
    } fields[] = {
        {"{\n  \"version\": ", FORMAT_VERSION},
        {",\n  \"instances\": ", flow.instance},
        {",\n  \"speculated\": ", stats.speculated},
        {",\n  \"adopted\": ", stats.adopted},
        {",\n  \"failed\": ", excess(stats.speculated, stats.adopted)},
        {",\n  \"workers\": ", home_settings.workers},
        {",\n  \"forks\": ", stats.forks},
        {",\n  \"tasks\": ", stats.tasks},
        {",\n  \"segments\": ", stats.segments},
        {",\n  \"take_overs\": ", stats.take_overs},
        {",\n  \"corrections\": ", stats.corrections},
        {",\n  \"adopted_work_ns\": ", stats.work_ns},
        {",\n  \"serial_ns\": ", stats.serial_ns},
        {",\n  \"serial_ns_per_instance\": ", stats.serial_ns / max(stats.speculated, 1)},
    };
    char *end = text;
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        end = os_append(end, fields[i].label, fields[i].value);
    return (size_t)(stpcpy(end, "\n}\n") - text);
}

/* Home reaps its workers, so that their time counts as the program's. */
static __attribute__((destructor)) void finish(void)
{
    if (!owner)
        return;
    home_foresee(SYS_exit_group, NULL);
    if (OS(getpid, 0) != owner)
        return;
    plan_note_run(flow.instance + 1);
    char text[1024];
    if (home_settings.stats_path)
        save("BOP_STATS", home_settings.stats_path, text, format(text));
    if (outcomes) {
        outcomes[outcomes_length++] = '\n';
        save("BOP_OUTCOMES", home_settings.outcomes_path, outcomes, outcomes_length);
    }
}

void stats_start(void)
{
    owner = OS(getpid, 0);
    (void)at_quick_exit(finish);
    long mapped = home_settings.outcomes_path
                      ? OS(mmap, NULL, MAX_OUTCOMES, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)
                      : -1;
    outcomes = mapped < 0 ? NULL : (char *)mapped;
}
