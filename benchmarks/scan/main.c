/* main.c - the scan harness: gets a workload's input, computes, and prints the results. */
#include "request.h"

#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <time.h>

static void load(const struct request *request, struct problem *problem)
{
    if (!request->file) {
        request->workload->generate(problem, request->size);
        return;
    }
    struct reader reader;
    reader_open(&reader, request->file);
    problem_resize(problem, 0, 1);
    request->workload->read(problem, &reader);
    reader_close(&reader);
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

static void compute(const struct request *request, struct problem *problem)
{
    double start = now();
    for (size_t i = 0; i < request->repeats; i++)
        request->workload->methods[request->method](problem);
    if (request->time)
        fprintf(stderr, "%.6f s\n", now() - start);
}

/* Fletcher's two sums, so that order matters. It is in every timing, so it must be quick. */
static void print_digest(const struct problem *problem)
{
    uint64_t sum = problem->rounds;
    uint64_t sum_of_sums = 0;
    for (size_t i = 0; i < problem->output_words; i++) {
        uint64_t word;
        memcpy(&word, (const uint64_t *)problem->output + i, sizeof word);
        sum += word;
        sum_of_sums += sum;
    }
    printf("%zu words %016" PRIx64 "%016" PRIx64 "\n", problem->output_words, sum, sum_of_sums);
}

int main(int argc, char **argv)
{
    const struct request request = request_parse(argc, argv);
    const struct workload *workload = request.workload;
    struct problem problem = {.settings = request.settings};

    load(&request, &problem);
    problem_prepare(&problem, workload->doubles_output ? 2 : 1);
    compute(&request, &problem);
    if (workload->settle)
        workload->settle(&problem);
    if (request.digest)
        print_digest(&problem);
    else
        workload->print(&problem);
    problem_free(&problem);

    if (fflush(stdout) != 0 || ferror(stdout))
        err(EXIT_FAILURE, "cannot write the results");
    return EXIT_SUCCESS;
}
