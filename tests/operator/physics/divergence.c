/* -q div u: a rectangular block of Stokes */
#include <sumac/pointwise.h>

SUMAC_TRIAL(u, vector, gradient)
SUMAC_TEST(q, scalar, value)
SUMAC_PROPERTIES(linear)

SUMAC_POINTWISE(in, out)
{
    out->q = -sumac_mat_trace(in->grad_u);
}
