/* grad v . c grad u + m u v, with no promise of isotropy */
#include <sumac/pointwise.h>

SUMAC_TRIAL(u, scalar, value, gradient)
SUMAC_TEST(v, scalar, value, gradient)
SUMAC_PARAMETER(c, matrix, 0)
SUMAC_PARAMETER(m, scalar, 0)
SUMAC_PROPERTIES(linear)

SUMAC_POINTWISE(in, out)
{
    out->v = in->m * in->u;
    out->grad_v = sumac_mat_apply(in->c, in->grad_u);
}
