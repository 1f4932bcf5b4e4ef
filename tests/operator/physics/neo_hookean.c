/* P : grad v, with P = mu F + (lambda log J - mu) F^-T and F = I + grad u */
#include <sumac/pointwise.h>

SUMAC_TRIAL(u, vector, gradient)
SUMAC_TEST(v, vector, gradient)
SUMAC_PARAMETER(lambda, scalar, 2)
SUMAC_PARAMETER(mu, scalar, 0.75)

SUMAC_POINTWISE(in, out)
{
    const sumac_mat f = sumac_mat_shift(in->grad_u, 1);
    const sumac_mat g = sumac_mat_transpose(sumac_mat_inverse(f));
    const sumac_real factor = in->lambda * log(sumac_mat_determinant(f)) - in->mu;
    out->grad_v = sumac_mat_add(sumac_mat_scale(in->mu, f), sumac_mat_scale(factor, g));
}
