/* request.c - reads the command line and prints the help. */
#include "request.h"

#include "../number.h"

#include <getopt.h>
#include <stdio.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

enum {
    DEFAULT_SIZE = 1000,
    HEAVY_COST = 800,
    MAX_COST = 1000000,
    /* Long enough to hide a marker, and short enough for leaf2 to stay in the cache. */
    LIGHT_BLOCK = 1 << 15,
    /* One page of words. */
    HEAVY_BLOCK = 512,
};

static const double DEFAULT_EPSILON = 1e-12;
static const double SMALLEST_EPSILON = 1e-15;

static const struct workload *const workloads[] = {
    &workload_prefix_sum,   &workload_bank,
    &workload_tiered_bank,  &workload_delete_threes,
    &workload_carry_add,    &workload_compact,
    &workload_quicksort,    &workload_converge,
    &workload_matrix_chain, NULL,
};

static const char *const method_names[] = {[METHOD_SCAN] = "scan",
                                           [METHOD_LOOP] = "loop",
                                           [METHOD_OPENMP] = "openmp",
                                           [METHOD_UNCOMPACTED] = "uncompacted"};

static const char *const shape_names[] = {
    [BOP_SCAN_TREE] = "tree", [BOP_SCAN_THIRDS] = "thirds", [BOP_SCAN_FUSED] = "fused"};

static const struct option options[] = {
    {"size", required_argument, NULL, 'n'},    {"heavy", no_argument, NULL, 'H'},
    {"cost", required_argument, NULL, 'c'},    {"method", required_argument, NULL, 'm'},
    {"shape", required_argument, NULL, 's'},   {"block", required_argument, NULL, 'b'},
    {"show-blocks", no_argument, NULL, 'B'},   {"pivot", required_argument, NULL, 'p'},
    {"epsilon", required_argument, NULL, 'e'}, {"repeat", required_argument, NULL, 'r'},
    {"digest", no_argument, NULL, 'd'},        {"time", no_argument, NULL, 't'},
    {"help", no_argument, NULL, 'h'},          {0},
};

/* What was given, where the default depends on the workload. */
struct given {
    bool size, shape, epsilon;
};

static _Noreturn void print_help(void)
{
    puts("Usage: scan WORKLOAD [FILE] [OPTION]...\n"
         "Prints one result a line. FILE is text, and - is stdin; without it the input is\n"
         "generated.\n\nWorkloads:");
    for (size_t i = 0; workloads[i]; i++)
        printf("  %-15s %s\n", workloads[i]->name, workloads[i]->about);
    printf("\nOptions:\n"
           "  -n, --size N    generate N elements (default: %d)\n"
           "  --heavy         apply a costly function to each element; the same as --cost %d\n"
           "  --cost ROUNDS   the rounds of that function, about 2 ns each (default: 0)\n"
           "  --method NAME   scan (default), loop, openmp, or for compact uncompacted\n"
           "  --shape NAME    tree, thirds or fused (default: the best for the workload)\n"
           "  --block N       elements in a block\n"
           "  --show-blocks   prefix-sum and delete-threes: print a line for each block\n"
           "  --pivot KEY     quicksort: print the parts below, at and above KEY\n"
           "  --epsilon E     converge: the relative error allowed in a square (default: %g)\n"
           "  --repeat N      compute N times\n"
           "  --digest        print a checksum in place of the results\n"
           "  --time          print the seconds of the computation alone on stderr\n",
           DEFAULT_SIZE, HEAVY_COST, DEFAULT_EPSILON);
    exit(EXIT_SUCCESS);
}

static int parse_integer(const char *option, int lowest, int highest)
{
    int value;
    if (!number_parse(optarg, lowest, highest, &value))
        errx(EXIT_BAD_USAGE, "--%s takes a whole number from %d to %d, not \"%s\"", option, lowest,
             highest, optarg);
    return value;
}

static unsigned parse_name(const char *option, const char *const *names, size_t count)
{
    for (unsigned i = 0; i < count; i++)
        if (strcmp(optarg, names[i]) == 0)
            return i;
    errx(EXIT_BAD_USAGE, "there is no %s \"%s\"; --help lists them", option, optarg);
}

static double parse_epsilon(void)
{
    char *end;
    double epsilon = strtod(optarg, &end);
    if (*end || !(epsilon >= SMALLEST_EPSILON && epsilon <= 1))
        errx(EXIT_BAD_USAGE, "--epsilon takes a number from %g to 1, not \"%s\"", SMALLEST_EPSILON,
             optarg);
    return epsilon;
}

static void take_option(struct request *request, struct given *given, int letter)
{
    struct settings *settings = &request->settings;
    switch (letter) {
    case 'n':
        request->size = parse_integer("size", 0, MAX_WORDS);
        given->size = true;
        break;
    case 'H':
        settings->cost = HEAVY_COST;
        break;
    case 'c':
        settings->cost = parse_integer("cost", 0, MAX_COST);
        break;
    case 'm':
        request->method = parse_name("method", method_names, COUNT_OF(method_names));
        break;
    case 's':
        settings->shape = parse_name("shape", shape_names, COUNT_OF(shape_names));
        given->shape = true;
        break;
    case 'b':
        settings->block = parse_integer("block", 1, MAX_WORDS);
        break;
    case 'B':
        settings->show_blocks = true;
        break;
    case 'p':
        settings->pivot = parse_integer("pivot", INT32_MIN, INT32_MAX);
        settings->has_pivot = true;
        break;
    case 'e':
        settings->epsilon = parse_epsilon();
        given->epsilon = true;
        break;
    case 'r':
        request->repeats = parse_integer("repeat", 1, MAX_WORDS);
        break;
    case 'd':
        request->digest = true;
        break;
    case 't':
        request->time = true;
        break;
    case 'h':
        print_help();
    default:
        exit(EXIT_BAD_USAGE); /* getopt has said why */
    }
}

static const struct workload *find_workload(const char *name)
{
    if (!name)
        errx(EXIT_BAD_USAGE, "name a workload; --help lists them");
    for (size_t i = 0; workloads[i]; i++)
        if (strcmp(name, workloads[i]->name) == 0)
            return workloads[i];
    errx(EXIT_BAD_USAGE, "there is no workload \"%s\"; --help lists them", name);
}

static void refuse_if(bool refused, const struct request *request, const char *option)
{
    if (refused)
        errx(EXIT_BAD_USAGE, "%s does not take --%s", request->workload->name, option);
}

static void check(const struct request *request, const struct given *given)
{
    const struct workload *workload = request->workload;
    if (request->file && given->size)
        errx(EXIT_BAD_USAGE, "give either a file or --size");
    if (!workload->methods[request->method])
        errx(EXIT_BAD_USAGE, "%s has no %s method in this build", workload->name,
             method_names[request->method]);
    refuse_if(given->shape && workload->has_one_shape, request, "shape");
    refuse_if(given->epsilon && !workload->takes_epsilon, request, "epsilon");
    refuse_if(request->settings.has_pivot && !workload->takes_pivot, request, "pivot");
    refuse_if(request->settings.show_blocks && !workload->can_show_blocks, request, "show-blocks");
}

static void fill_defaults(struct request *request, const struct given *given)
{
    struct settings *settings = &request->settings;
    if (!given->shape)
        settings->shape =
            settings->cost ? request->workload->heavy_shape : request->workload->light_shape;
    if (settings->block)
        return;
    if (settings->shape == BOP_SCAN_THIRDS)
        settings->block = MAX_WORDS; /* three blocks in all */
    else
        settings->block = settings->cost ? HEAVY_BLOCK : LIGHT_BLOCK;
}

struct request request_parse(int argc, char **argv)
{
    struct request request = {
        .size = DEFAULT_SIZE, .repeats = 1, .settings = {.epsilon = DEFAULT_EPSILON}};
    struct given given = {0};
    for (int letter; (letter = getopt_long(argc, argv, "hn:", options, NULL)) != -1;)
        take_option(&request, &given, letter);
    request.workload = find_workload(argv[optind]);
    request.file = argv[optind + 1];
    if (request.file && argv[optind + 2])
        errx(EXIT_BAD_USAGE, "%s takes one file", request.workload->name);
    check(&request, &given);
    fill_defaults(&request, &given);
    return request;
}
