/* The physics of kokkos_host.cpp: grad u . grad v + rate x_0 u v, a reaction that grows along the first axis.
 */
#include <sumac/pointwise.h>

SUMAC_TRIAL(u, scalar, value, gradient)
SUMAC_TEST(v, scalar, value, gradient)
SUMAC_PARAMETER(rate, scalar, 1)
SUMAC_USES(position)
SUMAC_PROPERTIES(linear, only_3d)

SUMAC_POINTWISE(in, out)
{
    out->v = in->rate * in->x.at[0] * in->u;
    out->grad_v = in->grad_u;
}
