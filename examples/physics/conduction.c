/* The residual of -div((1 + b u^2) grad u) = f */
#include <sumac/pointwise.h>

SUMAC_TRIAL(u, scalar, value, gradient)
SUMAC_TEST(v, scalar, value, gradient)
SUMAC_PARAMETER(b, scalar, 1)
SUMAC_PARAMETER(f, scalar, 0)
SUMAC_INTEGRAL(dissipation, scalar)
SUMAC_PROPERTIES(isotropic)

SUMAC_POINTWISE(in, out)
{
    const sumac_real conductivity = 1 + in->b * in->u * in->u;
    out->grad_v = sumac_vec_scale(conductivity, in->grad_u);
    out->v = -in->f;
    out->dissipation = conductivity * sumac_vec_squared_norm(in->grad_u);
}
