/* grad u . grad v + c u v */
#include <sumac/pointwise.h>

SUMAC_TRIAL(u, scalar, value, gradient)
SUMAC_TEST(v, scalar, value, gradient)
SUMAC_PARAMETER(c, scalar, 1)
SUMAC_PROPERTIES(linear, isotropic)

SUMAC_POINTWISE(in, out)
{
    out->v = in->c * in->u;
    out->grad_v = in->grad_u;
}
