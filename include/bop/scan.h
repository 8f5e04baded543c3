/*
 * bop/scan.h - scans and reductions as sequential code with markers.
 *
 * A scan cuts its elements into blocks and works with three functions:
 *
 *     leaf1    summarises one block
 *     combine  joins two summaries; it must be associative and need not commute
 *     leaf2    finishes one block, given all that lies to its left
 *
 * The order of the calls depends on the length, the block length and the shape
 * alone. So the results, floating point included, are the same bytes with any
 * number of workers and without the runtime. No identity element is needed.
 *
 * Every function returns 0, -EINVAL for a description that it cannot use, or
 * -ENOMEM; after a failure no callback has run. `start` is the value to the
 * left of the first element. `total` receives `start` combined with every
 * element; it may be null, or the same object as `start`.
 *
 * Names that end in an underscore are not for use by programs.
 */
#ifndef BOP_SCAN_H
#define BOP_SCAN_H

#include <bop.h>

#include <errno.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

enum {
    /* The largest summary or array element, in bytes. */
    BOP_SCAN_MAX_SIZE = 4096,
    /* A block length of 0 asks for at most this many blocks. */
    BOP_SCAN_DEFAULT_BLOCKS = 256
};

enum bop_scan_shape {
    /*
     * leaf1 on every block, combine up and down a tree, leaf2 on every block.
     * For costly elements: leaf1 can store what it computes for leaf2.
     */
    BOP_SCAN_TREE,
    /*
     * Three blocks in two steps: leaf2 of the first beside leaf1 of the second,
     * then leaf2 of the second and the third. For a costly operator on two
     * cores. A block length of 0 asks for three blocks in all.
     */
    BOP_SCAN_THIRDS,
    /* leaf2 alone, block after block. For work too cheap to bear a second pass. */
    BOP_SCAN_FUSED
};

/* Replaces `left` by `left` combined with `right`. The two never overlap. */
typedef void bop_combine_fn(void *context, void *left, const void *right);

/* Works on the elements from `begin` up to `end`, of which there is at least one. */
typedef void bop_leaf_fn(void *context, size_t begin, size_t end, void *value);

struct bop_scan_job {
    size_t length; /* in elements */
    size_t block;  /* elements in a block, or 0 for a default */
    size_t size;   /* bytes in a summary, which is copied with memcpy and aligned as by malloc */
    /* Stores the block's summary in `value`. */
    bop_leaf_fn *leaf1;
    bop_combine_fn *combine;
    /*
     * Finds in `value` all that lies to the block's left. In the thirds and
     * fused shapes it must leave there that value combined with the block.
     */
    bop_leaf_fn *leaf2;
    void *context; /* passed to the three functions */
    enum bop_scan_shape shape;
};

/* An array whose elements are their own summaries. */
struct bop_scan_array {
    size_t length; /* in elements */
    size_t block;  /* elements in a block, or 0 for a default */
    size_t size;   /* bytes in an element */
    const void *in;
    void *out; /* may be `in` itself; bop_reduce does not use it */
    bop_combine_fn *combine;
    void *context; /* passed to combine */
};

#ifdef __cplusplus
#define BOP_CAST_(type, value) static_cast<type>(value)
#else
#define BOP_CAST_(type, value) ((type)(value))
#endif

/* A callee's stack is private to an instance, whereas the marker's frame is shared. */
#ifdef __GNUC__
#define BOP_CALLEE_ static __attribute__((noinline, unused))
#else
#define BOP_CALLEE_ static inline
#endif

union bop_value_ {
    unsigned char bytes[BOP_SCAN_MAX_SIZE];
    long double alignment;
};

static inline void *bop_at_(void *base, size_t index, size_t size)
{
    return BOP_CAST_(unsigned char *, base) + index * size;
}

static inline size_t bop_divide_up_(size_t dividend, size_t divisor)
{
    return dividend / divisor + (dividend % divisor ? 1 : 0);
}

static inline size_t bop_block_length_(const struct bop_scan_job *job)
{
    return job->block ? job->block
                      : bop_divide_up_(job->length ? job->length : 1, BOP_SCAN_DEFAULT_BLOCKS);
}

static inline size_t bop_block_count_(const struct bop_scan_job *job)
{
    return bop_divide_up_(job->length, bop_block_length_(job));
}

static inline size_t bop_block_end_(const struct bop_scan_job *job, size_t begin, size_t block)
{
    return job->length - begin > block ? begin + block : job->length;
}

/*
 * Calls a leaf on a private copy of `in`, and copies the outcome to `out`;
 * either may be null. A leaf's hot loop thus stays off the pages that hold its
 * neighbours' values.
 */
BOP_CALLEE_ void bop_call_leaf_(const struct bop_scan_job *job, bop_leaf_fn *leaf, size_t begin,
                                size_t end, const void *in, void *out)
{
    union bop_value_ value;
    if (begin == end)
        return;
    if (in)
        memcpy(&value, in, job->size);
    leaf(job->context, begin, end, &value);
    if (out)
        memcpy(out, &value, job->size);
}

/* Replaces a node by the node `distance` to its left combined with it. */
static inline void bop_join_(const struct bop_scan_job *job, void *nodes, size_t index,
                             size_t distance)
{
    union bop_value_ value;
    memcpy(&value, bop_at_(nodes, index - distance, job->size), job->size);
    job->combine(job->context, &value, bop_at_(nodes, index, job->size));
    memcpy(bop_at_(nodes, index, job->size), &value, job->size);
}

/* Brent and Kung's tree: afterwards each node holds the combination of all nodes up to it. */
static inline void bop_sweep_(const struct bop_scan_job *job, void *nodes, size_t count)
{
    size_t span = 1;
    for (; span <= count / 2; span *= 2)
        for (size_t i = 2 * span - 1; i < count; i += 2 * span)
            bop_join_(job, nodes, i, span);
    for (span /= 2; span > 0; span /= 2)
        for (size_t i = 3 * span - 1; i < count; i += 2 * span)
            bop_join_(job, nodes, i, span);
}

/*
 * The runtime learns about each marker apart, and one pass is often costly
 * where the other is cheap. So every pass below has a marker of its own.
 */
static inline void bop_summarise_blocks_(const struct bop_scan_job *job, void *summaries)
{
    const size_t block = bop_block_length_(job);
    const size_t count = bop_block_count_(job);
    for (size_t i = 0; i < count; i++) {
        BeginPPR();
        bop_call_leaf_(job, job->leaf1, i * block, bop_block_end_(job, i * block, block), NULL,
                       bop_at_(summaries, i, job->size));
        EndPPR();
    }
}

/* Successive blocks find their values `stride` bytes apart. */
static inline void bop_finish_blocks_(const struct bop_scan_job *job, void *values, size_t stride)
{
    const size_t block = bop_block_length_(job);
    const size_t count = bop_block_count_(job);
    for (size_t i = 0; i < count; i++) {
        BeginPPR();
        bop_call_leaf_(job, job->leaf2, i * block, bop_block_end_(job, i * block, block),
                       bop_at_(values, i, stride), NULL);
        EndPPR();
    }
}

/* What leaf2 is given after the tree. */
enum bop_delivery_ { BOP_DELIVER_NOTHING_, BOP_DELIVER_LEFT_, BOP_DELIVER_TOTAL_ };

static inline int bop_run_tree_(const struct bop_scan_job *job, enum bop_delivery_ delivery,
                                void *running)
{
    const size_t count = bop_block_count_(job);
    void *nodes = count + 1 > count ? calloc(count + 1, job->size) : NULL;
    if (!nodes)
        return -ENOMEM;
    memcpy(nodes, running, job->size);
    bop_summarise_blocks_(job, bop_at_(nodes, 1, job->size));
    bop_sweep_(job, nodes, count + 1);
    memcpy(running, bop_at_(nodes, count, job->size), job->size);
    if (delivery == BOP_DELIVER_LEFT_)
        bop_finish_blocks_(job, nodes, job->size);
    else if (delivery == BOP_DELIVER_TOTAL_)
        bop_finish_blocks_(job, running, 0);
    free(nodes);
    return 0;
}

/* Three blocks between four edges, of which the first two blocks are not empty. */
static inline void bop_run_three_(const struct bop_scan_job *job, const size_t *edges,
                                  void *running)
{
    union bop_value_ summary = {{0}};
    union bop_value_ last;
    for (size_t i = 0; i < 2; i++) {
        BeginPPR();
        if (i == 0)
            bop_call_leaf_(job, job->leaf2, edges[0], edges[1], running, running);
        else
            bop_call_leaf_(job, job->leaf1, edges[1], edges[2], NULL, &summary);
        EndPPR();
    }
    memcpy(&last, running, job->size);
    job->combine(job->context, &last, &summary);
    for (size_t i = 1; i < 3; i++) {
        BeginPPR();
        if (i == 1)
            bop_call_leaf_(job, job->leaf2, edges[1], edges[2], running, NULL);
        else
            bop_call_leaf_(job, job->leaf2, edges[2], edges[3], &last, &last);
        EndPPR();
    }
    memcpy(running, &last, job->size);
}

static inline void bop_run_thirds_(const struct bop_scan_job *job, void *running)
{
    size_t begin = 0;
    while (job->length - begin > 1) {
        const size_t third = bop_divide_up_(job->length - begin, 3);
        const size_t block = job->block && job->block < third ? job->block : third;
        const size_t edges[4] = {begin, begin + block, begin + 2 * block,
                                 bop_block_end_(job, begin + 2 * block, block)};
        bop_run_three_(job, edges, running);
        begin = edges[3];
    }
    bop_call_leaf_(job, job->leaf2, begin, job->length, running, running);
}

/* The leaf gets `running` itself, so that all it does before reading it can run ahead. */
static inline void bop_run_fused_(const struct bop_scan_job *job, void *running)
{
    const size_t block = bop_block_length_(job);
    const size_t count = bop_block_count_(job);
    for (size_t i = 0; i < count; i++) {
        BeginPPR();
        job->leaf2(job->context, i * block, bop_block_end_(job, i * block, block), running);
        EndPPR();
    }
}

static inline int bop_run_job_(const struct bop_scan_job *job, enum bop_delivery_ delivery,
                               const void *start, void *total)
{
    const enum bop_scan_shape shape = delivery == BOP_DELIVER_LEFT_ ? job->shape : BOP_SCAN_TREE;
    union bop_value_ running;
    int status = 0;
    if (!start || job->size == 0 || job->size > sizeof running ||
        (shape != BOP_SCAN_FUSED && (!job->leaf1 || !job->combine)) ||
        (delivery != BOP_DELIVER_NOTHING_ && !job->leaf2))
        return -EINVAL;
    memcpy(&running, start, job->size);
    if (shape == BOP_SCAN_TREE)
        status = bop_run_tree_(job, delivery, &running);
    else if (shape == BOP_SCAN_THIRDS)
        bop_run_thirds_(job, &running);
    else if (shape == BOP_SCAN_FUSED)
        bop_run_fused_(job, &running);
    else
        status = -EINVAL;
    if (status == 0 && total)
        memcpy(total, &running, job->size);
    return status;
}

/* The generalized scan. In the fused shape leaf1 and combine may be null. */
static inline int bop_scan(const struct bop_scan_job *job, const void *start, void *total)
{
    return bop_run_job_(job, BOP_DELIVER_LEFT_, start, total);
}

/* The total alone, by the tree whatever the shape. leaf2 may be null. */
static inline int bop_reduce_blocks(const struct bop_scan_job *job, const void *start, void *total)
{
    return bop_run_job_(job, BOP_DELIVER_NOTHING_, start, total);
}

/* As bop_reduce_blocks, and then leaf2 finds the total in `value` for every block. */
static inline int bop_allreduce_blocks(const struct bop_scan_job *job, const void *start,
                                       void *total)
{
    return bop_run_job_(job, BOP_DELIVER_TOTAL_, start, total);
}

static inline const void *bop_element_(const struct bop_scan_array *array, size_t index)
{
    return BOP_CAST_(const unsigned char *, array->in) + index * array->size;
}

static inline void bop_array_combine_(void *context, void *left, const void *right)
{
    const struct bop_scan_array *array = BOP_CAST_(const struct bop_scan_array *, context);
    array->combine(array->context, left, right);
}

static inline void bop_array_fold_(void *context, size_t begin, size_t end, void *value)
{
    const struct bop_scan_array *array = BOP_CAST_(const struct bop_scan_array *, context);
    memcpy(value, bop_element_(array, begin), array->size);
    for (size_t i = begin + 1; i < end; i++)
        array->combine(array->context, value, bop_element_(array, i));
}

static inline void bop_array_inclusive_(void *context, size_t begin, size_t end, void *value)
{
    const struct bop_scan_array *array = BOP_CAST_(const struct bop_scan_array *, context);
    for (size_t i = begin; i < end; i++) {
        array->combine(array->context, value, bop_element_(array, i));
        memcpy(bop_at_(array->out, i, array->size), value, array->size);
    }
}

static inline void bop_array_exclusive_(void *context, size_t begin, size_t end, void *value)
{
    const struct bop_scan_array *array = BOP_CAST_(const struct bop_scan_array *, context);
    union bop_value_ element; /* outlives its place when `out` is `in` */
    for (size_t i = begin; i < end; i++) {
        memcpy(&element, bop_element_(array, i), array->size);
        memcpy(bop_at_(array->out, i, array->size), value, array->size);
        array->combine(array->context, value, &element);
    }
}

static inline void bop_array_fill_(void *context, size_t begin, size_t end, void *value)
{
    const struct bop_scan_array *array = BOP_CAST_(const struct bop_scan_array *, context);
    for (size_t i = begin; i < end; i++)
        memcpy(bop_at_(array->out, i, array->size), value, array->size);
}

static inline int bop_run_array_(struct bop_scan_array array, bop_leaf_fn *leaf2,
                                 enum bop_delivery_ delivery, const void *start, void *total)
{
    const struct bop_scan_job job = {array.length,       array.block, array.size, bop_array_fold_,
                                     bop_array_combine_, leaf2,       &array,     BOP_SCAN_TREE};
    if (!array.combine || (array.length && (!array.in || (leaf2 && !array.out))))
        return -EINVAL;
    return bop_run_job_(&job, delivery, start, total);
}

/* out[i] is `start` combined with in[0] to in[i]. */
static inline int bop_inclusive_scan(const struct bop_scan_array *array, const void *start,
                                     void *total)
{
    return bop_run_array_(*array, bop_array_inclusive_, BOP_DELIVER_LEFT_, start, total);
}

/* out[i] is `start` combined with in[0] to in[i - 1]. */
static inline int bop_exclusive_scan(const struct bop_scan_array *array, const void *start,
                                     void *total)
{
    return bop_run_array_(*array, bop_array_exclusive_, BOP_DELIVER_LEFT_, start, total);
}

/* The total alone. */
static inline int bop_reduce(const struct bop_scan_array *array, const void *start, void *total)
{
    return bop_run_array_(*array, NULL, BOP_DELIVER_NOTHING_, start, total);
}

/* Every out[i] is the total. */
static inline int bop_allreduce(const struct bop_scan_array *array, const void *start, void *total)
{
    return bop_run_array_(*array, bop_array_fill_, BOP_DELIVER_TOTAL_, start, total);
}

#endif
