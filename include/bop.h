/*
 * bop.h - marks possibly parallel regions of a sequential program.
 *
 *     for (int i = 0; i < n; i++) {
 *         BeginPPR();
 *         out[i] = f(i);
 *         EndPPR();
 *     }
 *
 * The markers pair like braces and are only hints: the result is always the
 * sequential one. This header is enough to build. The program runs in parallel
 * under `bop run`, with libbop.so preloaded, or when linked with it.
 * -DBOP_DISABLE turns the markers into plain braces.
 *
 * Names that end in an underscore are not for use by programs.
 */
#ifndef BOP_H
#define BOP_H

/* Where a region begins in the source. */
struct bop_site_ {
    const char *file;
    int line;
};

/* Answers to a begin marker. A larger one asks for that many bytes of stack. */
enum { BOP_RUN_ = 0, BOP_SKIP_ = 1 };

#if defined(BOP_DISABLE) || !defined(__GNUC__) || !defined(__linux__) || defined(__ILP32__) ||     \
    !(defined(__x86_64__) || (defined(__AARCH64EL__) && defined(__ARM_FP)))

#define BeginPPR(...) {
#define EndPPR(...) }

#else

#include <dlfcn.h>

#ifdef __cplusplus
extern "C" {
#define BOP_NULL_ nullptr
#define BOP_NOTHROW_ noexcept
#else
#define BOP_NULL_ ((void *)0)
#define BOP_NOTHROW_
#endif

/* One copy for each executable or shared library. */
#define BOP_PER_MODULE_ __attribute__((weak, visibility("hidden")))

struct bop_markers_ {
    unsigned long (*begin)(const struct bop_site_ *site, void *frame);
    unsigned long (*end)(const struct bop_site_ *site, void *frame);
};

static unsigned long bop_ignore_(const struct bop_site_ *site, void *frame) BOP_NOTHROW_
{
    (void)site;
    (void)frame;
    return BOP_RUN_;
}

extern BOP_PER_MODULE_ struct bop_markers_ bop_markers_;
struct bop_markers_ bop_markers_ = {bop_ignore_, bop_ignore_};

/* Markers AND registers with this mask. It becomes 0 once that is known to be safe. */
extern BOP_PER_MODULE_ unsigned long bop_kept_bits_;
unsigned long bop_kept_bits_ = ~0UL;
extern BOP_PER_MODULE_ int bop_has_reserved_register_;
int bop_has_reserved_register_;

/*
 * A marker is an ordinary call, so only the registers that calls preserve can
 * carry anything across it, and the runtime compares those. These statements
 * drive variables out of them and wipe dead values, which would spoil the
 * comparison. Clang may keep its base pointer in rbx or x19 in spite of the
 * clobber, so a value that points into the frame stays there.
 */
#ifdef __x86_64__
#define BOP_CLOBBERS_ "rbx", "r12", "r13", "r14", "r15", "cc", "memory"
/* A variable left in any other register would be reloaded, and so read, as each instance begins. */
#define BOP_SCRATCH_ "rax", "rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11" BOP_XMM_ BOP_ZMM_
#ifdef __SSE__
#define BOP_XMM_                                                                                   \
    , "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10",     \
        "xmm11", "xmm12", "xmm13", "xmm14", "xmm15"
#else
#define BOP_XMM_
#endif
#ifdef __AVX512F__
#define BOP_ZMM_                                                                                   \
    , "xmm16", "xmm17", "xmm18", "xmm19", "xmm20", "xmm21", "xmm22", "xmm23", "xmm24", "xmm25",    \
        "xmm26", "xmm27", "xmm28", "xmm29", "xmm30", "xmm31"
#else
#define BOP_ZMM_
#endif
#define BOP_ASM_(...) __asm__ __volatile__(__VA_ARGS__)
#define BOP_AND_(reg) "{and %0, %%" #reg "|and " #reg ", %0}\n\t"
#define BOP_STEP_(reg)                                                                             \
    "{add %%" #reg ", %0\n\tadd %1, %%" #reg "|add %0, " #reg "\n\tadd " #reg ", %1}\n\t"
#define BOP_EACH_(op) op(r12) op(r13) op(r14) op(r15)
#define BOP_BASE_(op) op(rbx)
#define BOP_AND_BASE_OUTSIDE_FRAME_                                                                \
    "{and %%rbx, %0|and %0, rbx}\n\t"                                                              \
    "{cmp %%rsp, %%rbx|cmp rbx, rsp}\n\t{cmovb %0, %%rbx|cmovb rbx, %0}\n\t"                       \
    "{cmp %%rbp, %%rbx|cmp rbx, rbp}\n\t{cmova %0, %%rbx|cmova rbx, %0}"
#else
#define BOP_CLOBBERS_                                                                              \
    "x19", "x20", "x21", "x22", "x23", "x24", "x25", "x26", "x27", "x28", "v8", "v9", "v10",       \
        "v11", "v12", "v13", "v14", "v15", "x16", "cc", "memory"
#define BOP_SCRATCH_                                                                               \
    "x0", "x1", "x2", "x3", "x4", "x5", "x6", "x7", "x8", "x9", "x10", "x11", "x12", "x13", "x14", \
        "x15", "x17", "x18", "x30", "v0", "v1", "v2", "v3", "v4", "v5", "v6", "v7", "v16", "v17",  \
        "v18", "v19", "v20", "v21", "v22", "v23", "v24", "v25", "v26", "v27", "v28", "v29", "v30", \
        "v31"
#ifdef __clang__
#define BOP_ASM_(...)                                                                              \
    _Pragma("clang diagnostic push")                                                               \
        _Pragma("clang diagnostic ignored \"-Winline-asm\"") __asm__ __volatile__(__VA_ARGS__);    \
    _Pragma("clang diagnostic pop")(void) 0
#else
#define BOP_ASM_(...) __asm__ __volatile__(__VA_ARGS__)
#endif
#define BOP_AND_(reg) "and " #reg ", " #reg ", %0\n\t"
#define BOP_STEP_(reg) "add %0, %0, " #reg "\n\tadd " #reg ", " #reg ", %1\n\t"
#define BOP_VECTOR_(op, reg) "fmov x16, " #reg "\n\t" op(x16) "fmov " #reg ", x16\n\t"
#define BOP_EACH_(op)                                                                              \
    op(x20) op(x21) op(x22) op(x23) op(x24) op(x25) op(x26) op(x27) op(x28) BOP_VECTOR_(op, d8)    \
        BOP_VECTOR_(op, d9) BOP_VECTOR_(op, d10) BOP_VECTOR_(op, d11) BOP_VECTOR_(op, d12)         \
            BOP_VECTOR_(op, d13) BOP_VECTOR_(op, d14) BOP_VECTOR_(op, d15)
#define BOP_BASE_(op) op(x19)
#define BOP_AND_BASE_OUTSIDE_FRAME_                                                                \
    "and %0, %0, x19\n\tcmp sp, x19\n\tccmp x19, x29, 2, ls\n\tcsel x19, x19, %0, ls"
#endif

#ifdef __clang__
#define BOP_AND_ALL_ BOP_EACH_(BOP_AND_) BOP_AND_BASE_OUTSIDE_FRAME_
#define BOP_STEP_ALL_ BOP_EACH_(BOP_STEP_)
#define BOP_UNLESS_RESERVED_
#else
#define BOP_AND_ALL_ BOP_EACH_(BOP_AND_) BOP_BASE_(BOP_AND_)
#define BOP_STEP_ALL_ BOP_EACH_(BOP_STEP_) BOP_BASE_(BOP_STEP_)
/* After a clobber that is reached, gcc takes a global register variable's value for lost. */
#define BOP_UNLESS_RESERVED_ if (__builtin_expect(!bop_kept_bits_, 1))
#endif

#define BOP_WIPE_REGISTERS_                                                                        \
    BOP_UNLESS_RESERVED_                                                                           \
    {                                                                                              \
        unsigned long bop_mask_ = bop_kept_bits_;                                                  \
        BOP_ASM_(BOP_AND_ALL_ : "+r"(bop_mask_) : : BOP_CLOBBERS_);                                \
        BOP_ASM_("" : : : BOP_CLOBBERS_, BOP_SCRATCH_);                                            \
    }                                                                                              \
    (void)0
#define BOP_SPILL_REGISTERS_                                                                       \
    BOP_UNLESS_RESERVED_                                                                           \
    {                                                                                              \
        BOP_ASM_("" : : : BOP_CLOBBERS_);                                                          \
    }                                                                                              \
    (void)0

/* Returns the sum of those registers, and adds `step` to each. */
static unsigned long bop_step_registers_(unsigned long step)
{
    unsigned long sum = 0;
    BOP_ASM_(BOP_STEP_ALL_ : "+&r"(sum) : "r"(step) : BOP_CLOBBERS_);
    return sum;
}

/*
 * A compiler does not restore a global register variable, or a register reserved with -ffixed-,
 * after a clobber. So such a register keeps the first step. This runs for every file of the module
 * before any of them looks for the runtime.
 */
static __attribute__((constructor(101))) void bop_find_reserved_register_(void)
{
    unsigned long (*volatile step)(unsigned long) = bop_step_registers_;
    volatile unsigned long before = step(1);
    if (step(~0UL) != before)
        bop_has_reserved_register_ = 1;
}

/* A weak reference would stay null in a program that is not position-independent. */
static __attribute__((constructor)) void bop_find_runtime_(void)
{
    if (!bop_has_reserved_register_)
        bop_kept_bits_ = 0;
    if (bop_markers_.begin == bop_ignore_) {
        const void *found = dlsym(BOP_NULL_, "bop_markers_1");
        if (found)
            __builtin_memcpy(&bop_markers_, found, sizeof bop_markers_);
        else
            (void)dlerror();
    }
}

/*
 * The pad moves the stack pointer to a page boundary, for the rest of the
 * function, so that callees' frames share no page with the marker's. Gcc stops
 * freeing variable-length arrays in a scope where it sees an alloca, and clang
 * undoes one that it inlines. Gcc 9 warns unless it sees a bound on the size.
 */
#define BOP_ALLOCA_(bytes) __asm__ __volatile__("" : : "r"(__builtin_alloca((bytes)&0xfffffUL)))
#ifdef __clang__
#define BOP_PAD_(bytes) BOP_ALLOCA_(bytes)
#else
extern __inline__ __attribute__((always_inline, gnu_inline)) void bop_pad_(unsigned long bytes)
{
    BOP_ALLOCA_(bytes);
}
#define BOP_PAD_(bytes) bop_pad_(bytes)
#endif

#define BeginPPR(...)                                                                              \
    {                                                                                              \
        if (__extension__({                                                                        \
                static const struct bop_site_ bop_here_ = {__FILE__, __LINE__};                    \
                unsigned long bop_answer_;                                                         \
                for (;;) {                                                                         \
                    BOP_WIPE_REGISTERS_;                                                           \
                    bop_answer_ = bop_markers_.begin(&bop_here_, __builtin_frame_address(0));      \
                    BOP_SPILL_REGISTERS_;                                                          \
                    if (__builtin_expect(bop_answer_ <= BOP_SKIP_, 1))                             \
                        break;                                                                     \
                    BOP_PAD_(bop_answer_);                                                         \
                }                                                                                  \
                __builtin_expect(bop_answer_ == BOP_RUN_, 1);                                      \
            })) {

#define EndPPR(...)                                                                                \
    }                                                                                              \
    bop_markers_.end(BOP_NULL_, __builtin_frame_address(0));                                       \
    BOP_SPILL_REGISTERS_;                                                                          \
    }

#ifdef __cplusplus
}
#endif

#endif
#endif
