/* lambda div u div v + 2 mu eps(u) : eps(v), with eps the symmetric gradient */
#include <sumac/pointwise.h>

SUMAC_TRIAL(u, vector, gradient)
SUMAC_TEST(v, vector, gradient)
SUMAC_PARAMETER(lambda, scalar, 1)
SUMAC_PARAMETER(mu, scalar, 1)
SUMAC_PROPERTIES(linear)

SUMAC_POINTWISE(in, out)
{
    const sumac_mat twice_strain = sumac_mat_add(in->grad_u, sumac_mat_transpose(in->grad_u));
    const sumac_real divergence = sumac_mat_trace(in->grad_u);
    out->grad_v = sumac_mat_shift(sumac_mat_scale(in->mu, twice_strain), in->lambda * divergence);
}
