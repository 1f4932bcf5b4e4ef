/* Stores the result of every tensor function, one after another. */
#include <sumac/pointwise.h>

SUMAC_PARAMETER(a, matrix)
SUMAC_PARAMETER(b, matrix)
SUMAC_PARAMETER(u, vector)
SUMAC_PARAMETER(w, vector)
SUMAC_OUTPUT(results, 160)

SUMAC_INLINE sumac_real *put_vec(sumac_real *to, sumac_vec v)
{
    SUMAC_EACH_AXIS (i) to[i] = v.at[i];
    return to + SUMAC_DIM;
}

SUMAC_INLINE sumac_real *put_mat(sumac_real *to, sumac_mat m)
{
    SUMAC_EACH_AXIS (i)
        SUMAC_EACH_AXIS (j) to[i * SUMAC_DIM + j] = m.at[i][j];
    return to + SUMAC_DIM * SUMAC_DIM;
}

SUMAC_POINTWISE(in, out)
{
    sumac_real *to = out->results;
    *to++ = sumac_sqrt(in->u.at[0]);
    *to++ = sumac_vec_dot(in->u, in->w);
    *to++ = sumac_vec_squared_norm(in->u);
    *to++ = sumac_vec_norm(in->u);
    *to++ = sumac_mat_contract(in->a, in->b);
    *to++ = sumac_mat_trace(in->a);
    *to++ = sumac_mat_determinant(in->a);
    *to++ = sumac_mat_squared_norm(in->a);
    *to++ = sumac_mat_norm(in->a);
    to = put_vec(to, sumac_vec_zero());
    to = put_vec(to, sumac_vec_add(in->u, in->w));
    to = put_vec(to, sumac_vec_subtract(in->u, in->w));
    to = put_vec(to, sumac_vec_scale(3, in->u));
    to = put_vec(to, sumac_mat_row(in->a, 1));
    to = put_vec(to, sumac_mat_column(in->a, 1));
    to = put_vec(to, sumac_mat_apply(in->a, in->u));
    to = put_mat(to, sumac_vec_outer(in->u, in->w));
    to = put_mat(to, sumac_mat_zero());
    to = put_mat(to, sumac_mat_identity());
    to = put_mat(to, sumac_mat_shift(in->a, 3));
    to = put_mat(to, sumac_mat_add(in->a, in->b));
    to = put_mat(to, sumac_mat_subtract(in->a, in->b));
    to = put_mat(to, sumac_mat_scale(3, in->a));
    to = put_mat(to, sumac_mat_transpose(in->a));
    to = put_mat(to, sumac_mat_symmetric(in->a));
    to = put_mat(to, sumac_mat_multiply(in->a, in->b));
    to = put_mat(to, sumac_mat_cofactors(in->a));
    to = put_mat(to, sumac_mat_inverse(in->a));
#if SUMAC_DIM == 3
    put_vec(to, sumac_vec_cross(in->u, in->w));
#endif
}
