/*
 * trial.c - runs a command once and times it.
 */
#include "trial.h"
#include "settings.h"
#include "support/clock.h"
#include "support/launch.h"
#include "support/paths.h"
#include "support/scratch.h"
#include "support/text.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* How long processes that outlive the program get to end and be counted. */
static const double ORPHAN_GRACE_SECONDS = 0.2;

static int open_or_die(const char *path, int flags)
{
    int fd = open(path, flags | O_CLOEXEC, 0666);
    if (fd < 0)
        die(EXIT_FAILURE, "cannot open %s: %s", path, strerror(errno));
    return fd;
}

static void set_environment(const struct invocation *invocation, const char *stats_path)
{
    if (invocation->speculative) {
        launch_preload();
        setenv(setting_table[SETTING_STATS].variable, stats_path, true);
    }
    for (const char *const *entry = invocation->env; entry && *entry; entry++)
        putenv(text_format("%s", *entry));
    /* The program may be linked with the library, or inherit it. */
    if (!invocation->speculative)
        setenv(setting_table[SETTING_WORKERS].variable, "0", true);
}

struct setup {
    const struct invocation *invocation;
    const int *streams;
    const char *stats_path;
};

static void set_up_child(const void *argument)
{
    const struct setup *setup = argument;
    set_environment(setup->invocation, setup->stats_path);
    for (int fd = 0; fd < 3; fd++)
        if (setup->streams[fd] == fd)
            fcntl(fd, F_SETFD, 0);
        else
            dup2(setup->streams[fd], fd);
}

/* Takes over the three descriptors. */
static pid_t spawn(const struct invocation *invocation, const int streams[3],
                   const char *stats_path)
{
    pid_t pid = launch_child(invocation->argv, set_up_child,
                             &(struct setup){invocation, streams, stats_path});
    for (int fd = 0; fd < 3; fd++)
        close(streams[fd]);
    return pid;
}

/* Replaces `*input` with a pipe that carries the same bytes. Returns the process that feeds it. */
static pid_t feed_through_pipe(int *input)
{
    int ends[2];
    launch_pipe(ends);
    const int streams[] = {*input, ends[1], open_or_die("/dev/null", O_WRONLY)};
    *input = ends[0];
    return spawn(&(struct invocation){.argv = WORDS("cat")}, streams, NULL);
}

static double reap_orphans(pid_t feeder)
{
    double total = 0;
    for (double deadline = clock_seconds() + ORPHAN_GRACE_SECONDS; clock_seconds() < deadline;) {
        struct rusage usage;
        pid_t pid = wait4(-1, NULL, WNOHANG | __WALL, &usage);
        if (pid < 0)
            break;
        if (pid == 0)
            usleep(1000);
        else if (pid != feeder)
            total += clock_cpu_seconds(&usage);
    }
    return total;
}

static double take_adopted_share(const char *stats_path)
{
    json_t *stats = json_load_file(stats_path, 0, NULL);
    double instances = json_number_value(json_object_get(stats, "instances"));
    double adopted = json_number_value(json_object_get(stats, "adopted"));
    json_decref(stats);
    unlink(stats_path);
    return instances > 0 ? adopted / instances : NAN;
}

void trial_run(const struct invocation *invocation, struct trial *trial)
{
    const char *stats_path = scratch_path("stats.json");
    if (invocation->speculative)
        path_of_library(); /* a broken installation ends the command, not just the child */
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    signal(SIGCHLD, SIG_DFL);

    int streams[3];
    streams[0] = open_or_die(invocation->input ? invocation->input : "/dev/null", O_RDONLY);
    streams[1] = open_or_die(trial->out_path, O_WRONLY | O_CREAT | O_TRUNC);
    streams[2] = open_or_die(trial->err_path, O_WRONLY | O_CREAT | O_TRUNC);
    pid_t feeder = invocation->piped ? feed_through_pipe(&streams[0]) : 0;

    double start = clock_seconds();
    struct rusage usage;
    if (wait4(spawn(invocation, streams, stats_path), &trial->status, 0, &usage) < 0)
        die(EXIT_FAILURE, "cannot wait for %s: %s", invocation->argv[0], strerror(errno));
    trial->seconds = clock_seconds() - start;
    trial->cpu_seconds = clock_cpu_seconds(&usage) + reap_orphans(feeder);
    trial->peak_mb = usage.ru_maxrss / 1024.0;
    trial->adopted = take_adopted_share(stats_path);
}
