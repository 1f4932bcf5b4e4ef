/* c grad u . grad v, which also stores its flux and has two integrals. */
#include <sumac/pointwise.h>

SUMAC_TRIAL(u, scalar, gradient)
SUMAC_TEST(v, scalar, gradient)
SUMAC_PARAMETER(c, scalar, 1)
SUMAC_OUTPUT(flux, vector)
SUMAC_INTEGRAL(energy, scalar)
SUMAC_INTEGRAL(total_flux, vector)
SUMAC_PROPERTIES(linear)

SUMAC_POINTWISE(in, out)
{
    out->grad_v = out->flux = out->total_flux = sumac_vec_scale(in->c, in->grad_u);
    out->energy = sumac_vec_dot(out->flux, in->grad_u);
}
