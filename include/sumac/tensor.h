/** @file
 * Small tensors that compile unchanged as C, as C++ and as device code.
 *
 * Rank 0 is sumac_real, rank 1 sumac_vec and rank 2 sumac_mat. All are passed by value. Define SUMAC_DIM (2
 * or 3, default 3) and SUMAC_REAL (default double) before this header; in a physics they are set for you.
 */
#ifndef SUMAC_TENSOR_H
#define SUMAC_TENSOR_H

#include <math.h>

#ifndef SUMAC_DIM
#define SUMAC_DIM 3
#endif
#ifndef SUMAC_REAL
#define SUMAC_REAL double
#endif

#if defined(__CUDACC_RTC__)
#define SUMAC_INLINE static __device__ __forceinline__
#elif defined(__CUDACC__) || defined(__HIPCC__)
#define SUMAC_INLINE static __host__ __device__ __forceinline__
#else
#define SUMAC_INLINE static inline __attribute__((always_inline, unused))
#endif

/** A loop over the axes. */
#define SUMAC_EACH_AXIS(i) for (int i = 0; (i) < SUMAC_DIM; (i)++) /* NOLINT(bugprone-macro-parentheses) */

typedef SUMAC_REAL sumac_real;

typedef struct {
    sumac_real at[SUMAC_DIM];
} sumac_vec;

/** at[row][column]. In the gradient of a vector field, at[i][j] is d u_i / d x_j. */
typedef struct {
    sumac_real at[SUMAC_DIM][SUMAC_DIM];
} sumac_mat;

/** The square root in the precision of sumac_real. */
SUMAC_INLINE sumac_real sumac_sqrt(sumac_real a)
{
    return sizeof a == sizeof(float) ? (sumac_real)sqrtf((float)a) : (sumac_real)sqrt((double)a);
}

SUMAC_INLINE sumac_vec sumac_vec_zero(void)
{
    sumac_vec r;
    SUMAC_EACH_AXIS (i) r.at[i] = 0;
    return r;
}

SUMAC_INLINE sumac_vec sumac_vec_add(sumac_vec a, sumac_vec b)
{
    SUMAC_EACH_AXIS (i) a.at[i] += b.at[i];
    return a;
}

SUMAC_INLINE sumac_vec sumac_vec_subtract(sumac_vec a, sumac_vec b)
{
    SUMAC_EACH_AXIS (i) a.at[i] -= b.at[i];
    return a;
}

SUMAC_INLINE sumac_vec sumac_vec_scale(sumac_real factor, sumac_vec a)
{
    SUMAC_EACH_AXIS (i) a.at[i] *= factor;
    return a;
}

SUMAC_INLINE sumac_real sumac_vec_dot(sumac_vec a, sumac_vec b)
{
    sumac_real sum = a.at[0] * b.at[0];
    for (int i = 1; i < SUMAC_DIM; i++) sum += a.at[i] * b.at[i];
    return sum;
}

SUMAC_INLINE sumac_real sumac_vec_squared_norm(sumac_vec a)
{
    return sumac_vec_dot(a, a);
}

SUMAC_INLINE sumac_real sumac_vec_norm(sumac_vec a)
{
    return sumac_sqrt(sumac_vec_squared_norm(a));
}

#if SUMAC_DIM == 3
SUMAC_INLINE sumac_vec sumac_vec_cross(sumac_vec a, sumac_vec b)
{
    sumac_vec r;
    SUMAC_EACH_AXIS (i)
        r.at[i] = a.at[(i + 1) % 3] * b.at[(i + 2) % 3] - a.at[(i + 2) % 3] * b.at[(i + 1) % 3];
    return r;
}
#endif

/** a_i b_j */
SUMAC_INLINE sumac_mat sumac_vec_outer(sumac_vec a, sumac_vec b)
{
    sumac_mat r;
    SUMAC_EACH_AXIS (i)
        SUMAC_EACH_AXIS (j) r.at[i][j] = a.at[i] * b.at[j];
    return r;
}

SUMAC_INLINE sumac_mat sumac_mat_zero(void)
{
    sumac_mat r;
    SUMAC_EACH_AXIS (i)
        SUMAC_EACH_AXIS (j) r.at[i][j] = 0;
    return r;
}

/** a + shift I */
SUMAC_INLINE sumac_mat sumac_mat_shift(sumac_mat a, sumac_real shift)
{
    SUMAC_EACH_AXIS (i) a.at[i][i] += shift;
    return a;
}

SUMAC_INLINE sumac_mat sumac_mat_identity(void)
{
    return sumac_mat_shift(sumac_mat_zero(), 1);
}

SUMAC_INLINE sumac_vec sumac_mat_row(sumac_mat a, int row)
{
    sumac_vec r;
    SUMAC_EACH_AXIS (j) r.at[j] = a.at[row][j];
    return r;
}

SUMAC_INLINE sumac_vec sumac_mat_column(sumac_mat a, int column)
{
    sumac_vec r;
    SUMAC_EACH_AXIS (i) r.at[i] = a.at[i][column];
    return r;
}

SUMAC_INLINE sumac_mat sumac_mat_add(sumac_mat a, sumac_mat b)
{
    SUMAC_EACH_AXIS (i)
        SUMAC_EACH_AXIS (j) a.at[i][j] += b.at[i][j];
    return a;
}

SUMAC_INLINE sumac_mat sumac_mat_subtract(sumac_mat a, sumac_mat b)
{
    SUMAC_EACH_AXIS (i)
        SUMAC_EACH_AXIS (j) a.at[i][j] -= b.at[i][j];
    return a;
}

SUMAC_INLINE sumac_mat sumac_mat_scale(sumac_real factor, sumac_mat a)
{
    SUMAC_EACH_AXIS (i)
        SUMAC_EACH_AXIS (j) a.at[i][j] *= factor;
    return a;
}

SUMAC_INLINE sumac_mat sumac_mat_transpose(sumac_mat a)
{
    sumac_mat r;
    SUMAC_EACH_AXIS (i)
        SUMAC_EACH_AXIS (j) r.at[i][j] = a.at[j][i];
    return r;
}

/** (a + a^T) / 2 */
SUMAC_INLINE sumac_mat sumac_mat_symmetric(sumac_mat a)
{
    sumac_mat r;
    SUMAC_EACH_AXIS (i)
        SUMAC_EACH_AXIS (j) r.at[i][j] = i == j ? a.at[i][i] : (a.at[i][j] + a.at[j][i]) / 2;
    return r;
}

/** a_ij b_j */
SUMAC_INLINE sumac_vec sumac_mat_apply(sumac_mat a, sumac_vec b)
{
    sumac_vec r;
    SUMAC_EACH_AXIS (i) r.at[i] = sumac_vec_dot(sumac_mat_row(a, i), b);
    return r;
}

/** a_ik b_kj */
SUMAC_INLINE sumac_mat sumac_mat_multiply(sumac_mat a, sumac_mat b)
{
    sumac_mat r;
    SUMAC_EACH_AXIS (i)
        SUMAC_EACH_AXIS (j) r.at[i][j] = sumac_vec_dot(sumac_mat_row(a, i), sumac_mat_column(b, j));
    return r;
}

/** a_ij b_ij */
SUMAC_INLINE sumac_real sumac_mat_contract(sumac_mat a, sumac_mat b)
{
    sumac_vec rows;
    SUMAC_EACH_AXIS (i) rows.at[i] = sumac_vec_dot(sumac_mat_row(a, i), sumac_mat_row(b, i));
    sumac_real sum = rows.at[0];
    for (int i = 1; i < SUMAC_DIM; i++) sum += rows.at[i];
    return sum;
}

SUMAC_INLINE sumac_real sumac_mat_trace(sumac_mat a)
{
    sumac_real sum = a.at[0][0];
    for (int i = 1; i < SUMAC_DIM; i++) sum += a.at[i][i];
    return sum;
}

/** det(a) a^-T, which exists for a singular matrix too. */
SUMAC_INLINE sumac_mat sumac_mat_cofactors(sumac_mat a)
{
    sumac_mat r;
    SUMAC_EACH_AXIS (i) {
#if SUMAC_DIM == 3
        const sumac_vec row = sumac_vec_cross(sumac_mat_row(a, (i + 1) % 3), sumac_mat_row(a, (i + 2) % 3));
        SUMAC_EACH_AXIS (j) r.at[i][j] = row.at[j];
#else
        SUMAC_EACH_AXIS (j) r.at[i][j] = i == j ? a.at[1 - i][1 - j] : -a.at[1 - i][1 - j];
#endif
    }
    return r;
}

SUMAC_INLINE sumac_real sumac_mat_determinant(sumac_mat a)
{
    return sumac_vec_dot(sumac_mat_row(a, 0), sumac_mat_row(sumac_mat_cofactors(a), 0));
}

/** Of a singular matrix the entries are not finite. */
SUMAC_INLINE sumac_mat sumac_mat_inverse(sumac_mat a)
{
    return sumac_mat_scale(1 / sumac_mat_determinant(a), sumac_mat_transpose(sumac_mat_cofactors(a)));
}

/** The sum of the squared entries. */
SUMAC_INLINE sumac_real sumac_mat_squared_norm(sumac_mat a)
{
    return sumac_mat_contract(a, a);
}

/** The Frobenius norm. */
SUMAC_INLINE sumac_real sumac_mat_norm(sumac_mat a)
{
    return sumac_sqrt(sumac_mat_squared_norm(a));
}

#endif
