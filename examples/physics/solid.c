/* A compressible Neo-Hookean solid: P : grad v, with P = mu (F - F^-T) + lambda log(det F) F^-T */
#include <sumac/pointwise.h>

SUMAC_TRIAL(u, vector, gradient)
SUMAC_TEST(v, vector, gradient)
SUMAC_PARAMETER(lambda, scalar, 1)
SUMAC_PARAMETER(mu, scalar, 1)
SUMAC_PROPERTIES(only_3d)

SUMAC_POINTWISE(in, out)
{
    const sumac_mat deformation = sumac_mat_shift(in->grad_u, 1);
    const sumac_real volume = sumac_mat_determinant(deformation);
    const sumac_real pressure = (in->mu - in->lambda * log(volume)) / volume;
    out->grad_v = sumac_mat_subtract(sumac_mat_scale(in->mu, deformation),
                                     sumac_mat_scale(pressure, sumac_mat_cofactors(deformation)));
}
