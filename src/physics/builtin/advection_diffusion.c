/* c grad u . grad v + (velocity . grad u) v */
#include <sumac/pointwise.h>

SUMAC_TRIAL(u, scalar, gradient)
SUMAC_TEST(v, scalar, value, gradient)
SUMAC_PARAMETER(c, scalar, 1)
SUMAC_PARAMETER(velocity, vector, 0)
SUMAC_PROPERTIES(linear)

SUMAC_POINTWISE(in, out)
{
    out->v = sumac_vec_dot(in->velocity, in->grad_u);
    out->grad_v = sumac_vec_scale(in->c, in->grad_u);
}
