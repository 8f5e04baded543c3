/*
 * compare.c - bop compare: a user's program, with and without speculation.
 */
#include "commands.h"
#include "support/launch.h"
#include "support/options.h"
#include "support/scratch.h"
#include "support/text.h"
#include "timing/report.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { DEFAULT_ROUNDS = 5, REPORT_VERSION = 1, PATIENCE_MS = 2000 };
enum { SEQUENTIAL, SPECULATIVE, ROWS };

/* Below this, starting the process outweighs most regions. */
static const double SHORTEST_SECONDS = 0.05;

/* Says why nothing happens if the writer is silent: it may be a shell that never closes. */
static const char *save_stdin(void)
{
    const char *path = scratch_path("stdin");
    FILE *copy = scratch_create(path);
    struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
    for (int patience = PATIENCE_MS;;) {
        if (poll(&input, 1, patience) == 0) {
            complain("waiting for the end of standard input; add </dev/null if there is none");
            patience = -1;
            continue;
        }
        char block[1 << 16];
        ssize_t size = read(STDIN_FILENO, block, sizeof block);
        if (size < 0)
            die(EXIT_FAILURE, "cannot read standard input: %s", strerror(errno));
        if (size == 0 || fwrite(block, 1, size, copy) != (size_t)size)
            break;
    }
    scratch_close(copy, path);
    return path;
}

/* Gives every run the same bytes, through the same kind of file. A terminal gives none. */
static void share_stdin(struct invocation *invocation)
{
    struct stat status;
    if (fstat(STDIN_FILENO, &status) != 0 || isatty(STDIN_FILENO))
        return;
    invocation->input = S_ISCHR(status.st_mode) ? "/dev/stdin" : save_stdin();
    invocation->piped = S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode);
}

static const char *join(char **words)
{
    const char *text = *words;
    while (*++words)
        text = text_format("%s %s", text, *words);
    return text;
}

static void print_speed(const struct result *sequential, const struct result *speculative)
{
    const struct spread *speedup = &speculative->speedup;
    if (speedup->lowest > 1)
        printf("Speculation was %.2f times as fast", speedup->median);
    else if (speedup->highest < 1)
        printf("Speculation was slower: it took %.2f times as long", 1 / speedup->median);
    else
        printf("Speculation made no clear difference to the time");
    printf(", for %.2f times the CPU.\n", speculative->cost.median);

    if (isnan(speculative->adopted))
        puts("No instance was counted: the program met no marker, or did not exit normally.");
    else if (sequential->seconds.median < SHORTEST_SECONDS)
        puts("The run is too short to time well; give the program more work.");
}

static void print_verdict(const struct result *sequential, const struct result *speculative)
{
    putchar('\n');
    print_speed(sequential, speculative);
    if (sequential->status != 0)
        printf("The sequential run ended with %s.\n", report_status(sequential->status));
    if (sequential->difference)
        printf("The program's %s DIFFERS between sequential runs too, so this says nothing about\n"
               "speculation. Look for times, addresses, random numbers or files that it changes.\n",
               sequential->difference);
    else if (speculative->difference)
        printf("The program's %s DIFFERS under speculation. Unless it prints times or addresses,\n"
               "or has undefined behaviour, that is a bug in bop; please report it.\n",
               speculative->difference);
    else
        puts("Output and exit status were identical.");
}

int command_compare(int argc, char **argv)
{
    unsigned rounds = DEFAULT_ROUNDS;
    bool json = false;
    const struct own_option options[] = {
        {"rounds", "N", "run it N times each way (default: 5)", .count = &rounds},
        {"json", NULL, "print JSON, with every sample", .flag = &json},
        {0},
    };
    const struct syntax syntax = {
        .operands = "PROGRAM [ARGUMENT...]",
        .description =
            "Runs PROGRAM sequentially and speculatively, in turn, with the same standard\n"
            "input. Prints the speedup and the CPU cost, and exits with 1 unless stdout,\n"
            "stderr and exit status were identical. The program's side effects, such as\n"
            "writing files, happen on every run.\n",
        .options = options,
        .settings = TUNING_SETTINGS,
        .runs_program = true,
    };
    char **program = options_parse(&syntax, argc, argv);
    launch_check(program[0]);

    struct invocation invocation = {.argv = (const char *const *)program};
    share_stdin(&invocation);
    struct contender rows[ROWS] = {[SEQUENTIAL] = {.label = "sequential", .run = invocation},
                                   [SPECULATIVE] = {.label = "speculative", .run = invocation}};
    rows[SPECULATIVE].run.speculative = true;
    struct contest contest = {.title = join(program),
                              .contenders = rows,
                              .count = ROWS,
                              .rounds = rounds,
                              .may_fail = true};
    bool identical = contest_run(&contest);

    if (json) {
        json_t *report = json_pack("{si sb}", "version", REPORT_VERSION, "identical", identical);
        json_t *figures = report_json(&contest);
        json_object_update(report, figures);
        json_decref(figures);
        print_json(report);
    } else {
        report_title(contest.title);
        report_table(&contest);
        print_verdict(&rows[SEQUENTIAL].result, &rows[SPECULATIVE].result);
    }
    free(contest.trials);
    return identical ? EXIT_SUCCESS : EXIT_FAILURE;
}
