/*
 * converge.c - square roots by Newton's method, until all are within epsilon.
 *
 * Each round is one allreduce of AND: every block says whether its roots are
 * close enough, learns the verdict of all, and takes a step unless that is yes.
 */
#include "../costly.h"
#include "../workload.h"

#include <math.h>
#include <stdio.h>

/* Within these bounds nothing overflows or underflows, so the iteration ends. */
static const double SMALLEST = 1e-100;
static const double LARGEST = 1e100;

static void read_input(struct problem *problem, struct reader *reader)
{
    reader_skip_title(reader);
    for (size_t i = 0; reader->length; i++, reader_advance(reader)) {
        double *squares = problem_resize(problem, i + 1, 1);
        squares[i] = reader_real(reader);
        if (squares[i] != 0 && (squares[i] < SMALLEST || squares[i] > LARGEST))
            reader_reject(reader, "is neither 0 nor between 1e-100 and 1e100");
    }
}

static void generate(struct problem *problem, size_t length)
{
    enum { STEPS = 99000, STEPS_PER_UNIT = 1000 };
    double *squares = problem_resize(problem, length, 1);
    for (size_t i = 0; i < length; i++)
        squares[i] = 1 + (double)(random_word(i) % STEPS) / STEPS_PER_UNIT;
}

static void guess(const struct problem *problem)
{
    const double *squares = problem->input;
    double *roots = problem->output;
    for (size_t i = 0; i < problem->length; i++)
        roots[i] = squares[i] > 0 ? (1 + squares[i]) / 2 : 0;
}

static bool is_close(double root, double square, double epsilon)
{
    return fabs(root * root - square) <= epsilon * square;
}

static double improve(double root, double square)
{
    return root > 0 ? (root + square / root) / 2 : 0;
}

/* Stops at the first root that is not, so only the last rounds read much. */
static bool are_close(const struct problem *problem, size_t begin, size_t end)
{
    const double *squares = problem->input;
    const double *roots = problem->output;
    for (size_t i = begin; i < end; i++)
        if (!is_close(roots[i], squares[i], problem->settings.epsilon))
            return false;
    return true;
}

static void step(const struct problem *problem, size_t begin, size_t end)
{
    const double *squares = problem->input;
    double *roots = problem->output;
    if (problem->settings.cost)
        costly_copy(roots + begin, roots + begin, (end - begin) * sizeof *roots,
                    problem->settings.cost);
    for (size_t i = begin; i < end; i++)
        roots[i] = improve(roots[i], squares[i]);
}

static void by_loop(struct problem *problem)
{
    guess(problem);
    for (problem->rounds = 0; !are_close(problem, 0, problem->length); problem->rounds++)
        step(problem, 0, problem->length);
}

static void judge_block(void *context, size_t begin, size_t end, void *summary)
{
    *(bool *)summary = are_close(context, begin, end);
}

static void both(void *context, void *left, const void *right)
{
    (void)context;
    *(bool *)left = *(bool *)left && *(const bool *)right;
}

static void step_block(void *context, size_t begin, size_t end, void *verdict)
{
    if (!*(bool *)verdict)
        step(context, begin, end);
}

static void by_allreduce(struct problem *problem)
{
    const struct bop_scan_job job = {.length = problem->length,
                                     .block = problem->settings.block,
                                     .size = sizeof(bool),
                                     .leaf1 = judge_block,
                                     .combine = both,
                                     .leaf2 = step_block,
                                     .context = problem};
    guess(problem);
    for (size_t rounds = 0;; rounds++) {
        bool verdict = true;
        require_scan(bop_allreduce_blocks(&job, &verdict, &verdict));
        if (verdict) {
            problem->rounds = rounds;
            return;
        }
    }
}

#ifdef _OPENMP
static void by_openmp(struct problem *problem)
{
    size_t length = problem->length;
    size_t block = problem->settings.block;
    guess(problem);
    for (problem->rounds = 0;; problem->rounds++) {
        bool verdict = true;
#pragma omp parallel for reduction(&& : verdict)
        for (size_t begin = 0; begin < length; begin += block)
            verdict = verdict && are_close(problem, begin, MIN(begin + block, length));
        if (verdict)
            return;
#pragma omp parallel for
        for (size_t begin = 0; begin < length; begin += block)
            step(problem, begin, MIN(begin + block, length));
    }
}
#endif

static void print(const struct problem *problem)
{
    const double *roots = problem->output;
    for (size_t i = 0; i < problem->length; i++)
        printf("%.15g\n", roots[i]);
    printf("%zu rounds\n", problem->rounds);
}

const struct workload workload_converge = {
    .name = "converge",
    .about = "square roots, iterated until all are within epsilon",
    .light_shape = BOP_SCAN_TREE,
    .heavy_shape = BOP_SCAN_TREE,
    .has_one_shape = true,
    .takes_epsilon = true,
    .read = read_input,
    .generate = generate,
    .methods = {[METHOD_SCAN] = by_allreduce,
                [METHOD_LOOP] = by_loop,
                [METHOD_OPENMP] = IF_OPENMP(by_openmp)},
    .print = print,
};
