/* workload.h - what each file of workloads/ provides. */
#ifndef SCAN_WORKLOAD_H
#define SCAN_WORKLOAD_H

#include "problem.h"

enum method {
    METHOD_SCAN,        /* with markers */
    METHOD_LOOP,        /* the plain one-pass loop */
    METHOD_OPENMP,      /* where OpenMP has the construct */
    METHOD_UNCOMPACTED, /* markers on the active and idle elements alike */
    METHOD_COUNT,
};

#ifdef _OPENMP
#define IF_OPENMP(method) method
/* Compilers give a scan directive a temporary as long as its loop, and clang's is on the stack. */
enum { OPENMP_STRIP = 1 << 16 };
#else
#define IF_OPENMP(method) NULL
#endif

struct workload {
    const char *name;
    const char *about;
    enum bop_scan_shape light_shape;
    enum bop_scan_shape heavy_shape;
    bool has_one_shape;
    bool can_show_blocks;
    bool takes_pivot;
    bool takes_epsilon;
    bool doubles_output; /* needs twice the input's room */
    void (*read)(struct problem *problem, struct reader *reader);
    void (*generate)(struct problem *problem, size_t length);
    /* Each leaves the same results in the output, and the input as it was. */
    void (*methods[METHOD_COUNT])(struct problem *problem);
    /* Brings the output to the form that is printed; null if it has that form. */
    void (*settle)(struct problem *problem);
    void (*print)(const struct problem *problem);
};

extern const struct workload workload_bank;
extern const struct workload workload_carry_add;
extern const struct workload workload_compact;
extern const struct workload workload_converge;
extern const struct workload workload_delete_threes;
extern const struct workload workload_matrix_chain;
extern const struct workload workload_prefix_sum;
extern const struct workload workload_quicksort;
extern const struct workload workload_tiered_bank;

#endif
