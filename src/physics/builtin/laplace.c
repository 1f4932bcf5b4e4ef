/* c grad u . grad v */
#include <sumac/pointwise.h>

SUMAC_TRIAL(u, scalar, gradient)
SUMAC_TEST(v, scalar, gradient)
SUMAC_PARAMETER(c, scalar, 1)
SUMAC_PROPERTIES(linear, isotropic)

SUMAC_POINTWISE(in, out)
{
    out->grad_v = sumac_vec_scale(in->c, in->grad_u);
}
