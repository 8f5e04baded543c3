/* Any file is refused by the scan harness, or computed. The first byte chooses the workload. */
#include <getopt.h>
#include <setjmp.h>
#include <string.h>

#include "fuzz.h"
#include "scan/request.h"

static jmp_buf refusal;
static struct reader reader;
static struct problem problem;

/* The harness refuses input through errx(3). */
_Noreturn void __wrap_errx(int status, const char *format, ...);
void __wrap_errx(int status, const char *format, ...)
{
    assert(status != 0 && *format);
    longjmp(refusal, 1);
}

static void compute(const struct request *request)
{
    const struct workload *workload = request->workload;
    reader_open(&reader, request->file);
    problem_resize(&problem, 0, 1);
    workload->read(&problem, &reader);
    problem_prepare(&problem, workload->doubles_output ? 2 : 1);
    workload->methods[METHOD_SCAN](&problem);
    if (workload->settle)
        workload->settle(&problem);
    workload->print(&problem);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static char names[][16] = {"prefix-sum", "bank",      "tiered-bank", "delete-threes", "compact",
                               "carry-add",  "quicksort", "converge",    "matrix-chain"};
    /* A zero byte is refused before `reader` owns the text, which would then look like a leak. */
    if (!size || memchr(data, 0, size))
        return 0;
    char *name = names[data[0] % (sizeof names / sizeof *names)];
    char *words[] = {name, name, file_holding(data + 1, size - 1), NULL};
    optind = 0;
    const struct request request = request_parse(3, words);
    reader = (struct reader){0};
    problem = (struct problem){.settings = request.settings};
    if (!setjmp(refusal))
        compute(&request);
    reader_close(&reader);
    problem_free(&problem);
    return 0;
}
