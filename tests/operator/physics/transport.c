/* A linear physics that reads all there is to read, with a branch and math.h. */
#include <math.h>
#include <sumac/pointwise.h>

SUMAC_TRIAL(u, scalar, value, gradient)
SUMAC_TEST(v, scalar, value, gradient)
SUMAC_FIELD(wind, vector, value, gradient)
SUMAC_PARAMETER(conductivity, matrix, 0)
SUMAC_PARAMETER(rates, 2, 0.5)
SUMAC_USES(position, tag)
SUMAC_PROPERTIES(linear)

SUMAC_POINTWISE(in, out)
{
    sumac_real reaction = in->grad_wind.at[0][1];
    if (in->tag == 7)
        reaction += in->rates[0] * exp(in->x.at[0]);
    else
        reaction -= in->rates[1] * fabs(in->x.at[SUMAC_DIM - 1] - 2);
    out->v = reaction * in->u + sumac_vec_dot(in->wind, in->grad_u);
    out->grad_v = sumac_mat_apply(in->conductivity, in->grad_u);
}
