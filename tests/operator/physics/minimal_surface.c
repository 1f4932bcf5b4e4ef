/* grad u . grad v / sqrt(1 + |grad u|^2) + c u^3 v */
#include <sumac/pointwise.h>

SUMAC_TRIAL(u, scalar, value, gradient)
SUMAC_TEST(v, scalar, value, gradient)
SUMAC_PARAMETER(c, scalar, 1)
SUMAC_PROPERTIES(isotropic)

SUMAC_POINTWISE(in, out)
{
    out->v = in->c * in->u * in->u * in->u;
    out->grad_v = sumac_vec_scale(1 / sumac_sqrt(1 + sumac_vec_squared_norm(in->grad_u)), in->grad_u);
}
