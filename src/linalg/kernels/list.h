/* The list of the fused vector kernels, and their arguments. This is C and device code. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* X(name, a letter for each vector in order, how many of them are written, the first that is read, sums).
 * Those that are written come first, and those that are read last. a, b and c are the coefficients, products
 * of vectors are entry by entry, and the sums are in <>. A new kernel is a line here and a case in strip.h.
 */
// clang-format off
#define FUSED_KERNELS(X)                                                                                     \
    X(FILL,             "y",      1, 1, 0) /* y = a */                                                       \
    X(RANDOM,           "y",      1, 1, 0) /* y in [-1, 1), a hash of the entry's index plus a */            \
    X(SHIFT,            "y",      1, 0, 0) /* y = y + a */                                                   \
    X(SCALE,            "yx",     1, 1, 0) /* y = a x */                                                     \
    X(SCALE_DOWN,       "y",      1, 0, 0) /* y = y / a */                                                   \
    X(TO_FLOAT32,       "yx",     1, 1, 0) /* y = a x, with y in float32 and x in float64 */                 \
    X(TO_FLOAT64,       "yx",     1, 1, 0) /* y = a x, with y in float64 and x in float32 */                 \
    X(COMBINE,          "zxy",    1, 1, 0) /* z = a x + b y */                                               \
    X(MULTIPLY,         "zxy",    1, 1, 0) /* z = a x y */                                                   \
    X(DIVIDE,           "zxy",    1, 1, 0) /* z = x / y */                                                   \
    X(SUM,              "x",      0, 0, 1) /* <x> */                                                         \
    X(DOT,              "xy",     0, 0, 1) /* <x y> */                                                       \
    X(TWO_DOTS,         "xyz",    0, 0, 2) /* <x y>, <x z> */                                                \
    X(MAGNITUDES,       "x",      0, 0, 1) /* <|x|> */                                                       \
    X(LARGEST,          "x",      0, 0, 1) /* the largest |x| in place of a sum, or NaN */                   \
    X(SQUARES,          "x",      0, 0, 3) /* <x x> of small, middling and large entries, each scaled */     \
    X(NOT_FINITE,       "x",      0, 0, 2) /* <x is NaN>, <x is infinite> */                                 \
    X(ADD_SQUARE,       "yx",     1, 0, 1) /* y = y + a x; <y y> */                                          \
    X(ADD_DOT,          "yxz",    1, 0, 1) /* y = y + a x; <y z>: a step of Gram-Schmidt */                  \
    X(JACOBI,           "y",      1, 0, 2) /* y = 1 / y, or 1 for a 0; <y < 0>, <y is 0 or not finite> */    \
    X(JACOBI_RESIDUAL,  "rqd",    1, 0, 2) /* r = r + a q; <r r>, <r d r> */                                 \
    X(DIRECTION,        "xpz",    2, 0, 0) /* x = x + a p; p = z + b p */                                    \
    X(JACOBI_DIRECTION, "xprd",   2, 0, 0) /* x = x + a p; p = d r + b p */                                  \
    X(RELAX,            "yxdft",  1, 1, 0) /* y = a x + b d (f - t), where t is A x */                       \
    X(CHEBYSHEV,        "yxdftw", 1, 1, 0) /* y = a x + b d (f - t) + c w, where w is the x before */
// clang-format on

typedef enum {
#define FUSED_NAME(name, letters, written, first_read, sums) FUSED_##name,
    FUSED_KERNELS(FUSED_NAME)
#undef FUSED_NAME
    N_FUSED_KERNELS
} fused_kind;

enum {
    FUSED_VECTORS = 6,
    FUSED_COEFFICIENTS = 3,
    FUSED_SUMS = 3,
    FUSED_THREADS = 256,     /* in a thread block */
    FUSED_THREAD_BYTES = 32, /* what one of them takes of each vector at a time */
    FUSED_MOST_GRID = 4096   /* thread blocks of a kernel with sums; fixed, since it decides their order */
};

/* FUSED_SQUARES multiplies entries above FUSED_LARGE by 1 / FUSED_RESCALE, and those below its inverse by
 * FUSED_RESCALE, so that every square and every sum of them is in range. */
#define FUSED_LARGE 0x1p480
#define FUSED_RESCALE 0x1p600

typedef struct {
    int vectors;
    int written;
    int first_read;
    int sums;
} fused_signature;

static inline fused_signature fused_signature_of(fused_kind kind)
{
    const fused_signature signatures[] = {
#define FUSED_SIGNATURE(name, letters, written, first_read, sums)                                            \
    {sizeof(letters) - 1, written, first_read, sums},
        FUSED_KERNELS(FUSED_SIGNATURE)
#undef FUSED_SIGNATURE
    };
    return signatures[kind];
}

/** Whether a vector is float32 in a kernel that computes in float64. */
static inline bool fused_is_float32(fused_kind kind, int vector)
{
    return kind == (vector ? FUSED_TO_FLOAT64 : FUSED_TO_FLOAT32);
}

/** factor * *numerator / *denominator. The pointers are to device memory, and NULL stands for 1. A
 * denominator of 0 gives 0. */
typedef struct {
    double factor;
    const double *numerator;
    const double *denominator;
} fused_coefficient;

/** With a `value`, in device memory, a kernel runs only if *value > limit. Otherwise, and so for a NaN, it
 * leaves its vectors alone and its sums are 0. */
typedef struct {
    const double *value;
    double limit;
} fused_predicate;

typedef struct {
    void *data[FUSED_VECTORS];
    int64_t length;
    fused_coefficient coefficients[FUSED_COEFFICIENTS];
    fused_predicate predicate;
    double *sums; /* on a GPU, those of each thread block: [FUSED_SUMS][FUSED_MOST_GRID] */
} fused_arguments;

void fused_cpu_float64(fused_kind kind, const fused_arguments *args);
void fused_cpu_float32(fused_kind kind, const fused_arguments *args);

/** For the kernel that adds up the partial sums of the thread blocks. It has one thread block for each sum.
 */
typedef struct {
    const double *partial_sums;
    double *sums;
    int n_partial_sums;
    bool largest;
} join_arguments;

/** For the kernel that sets listed entries. */
typedef struct {
    void *data;
    const int32_t *indices;
    const double *values; /* NULL for zeros */
    int64_t count;
} scatter_arguments;

/** For the kernel that answers a sumac_check from the counts of FUSED_NOT_FINITE. */
typedef struct {
    const double *counts;
    int *answer;
    int check;
} answer_arguments;

static inline void fused_answer(const answer_arguments *args)
{
    const bool has_nan = args->counts[0] > 0, has_inf = args->counts[1] > 0;
    const bool answers[] = {has_nan, has_inf, !has_nan && !has_inf}; /* in the order of sumac_check */
    *args->answer = answers[args->check];
}
