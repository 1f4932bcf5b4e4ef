/* On faces: c u v - (grad u . n) v + u (grad v . n) / 2, which is not symmetric. */
#include <sumac/pointwise.h>

SUMAC_TRIAL(u, scalar, value, gradient)
SUMAC_TEST(v, scalar, value, gradient)
SUMAC_PARAMETER(c, scalar, 1)
SUMAC_USES(normal)
SUMAC_PROPERTIES(linear)

SUMAC_POINTWISE(in, out)
{
    out->v = in->c * in->u - sumac_vec_dot(in->grad_u, in->normal);
    out->grad_v = sumac_vec_scale(in->u / 2, in->normal);
}
