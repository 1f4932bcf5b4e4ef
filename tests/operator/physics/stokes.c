/* viscosity grad u : grad v - p div v - q div u */
#include <sumac/pointwise.h>

SUMAC_TRIAL(u, vector, gradient)
SUMAC_TRIAL(p, scalar, value)
SUMAC_TEST(v, vector, gradient)
SUMAC_TEST(q, scalar, value)
SUMAC_PARAMETER(viscosity, scalar, 1)
SUMAC_PROPERTIES(linear)

SUMAC_POINTWISE(in, out)
{
    out->grad_v = sumac_mat_shift(sumac_mat_scale(in->viscosity, in->grad_u), -in->p);
    out->q = -sumac_mat_trace(in->grad_u);
}
