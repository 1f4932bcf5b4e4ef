/* Laplace, as a user writes it: sumac bench MESH --physics examples/physics/diffusion.c */
#include <sumac/pointwise.h>

SUMAC_TRIAL(u, scalar, gradient)
SUMAC_TEST(v, scalar, gradient)
SUMAC_PROPERTIES(linear, isotropic)

SUMAC_POINTWISE(in, out)
{
    out->grad_v = in->grad_u;
}
