/* J2 plasticity with linear hardening: one radial return from the virgin state. Stresses are in `unit`s of a
 * megapascal, and the numbers are those of a steel. */
#include <sumac/pointwise.h>

SUMAC_TRIAL(u, vector, gradient)
SUMAC_TEST(v, vector, gradient)
SUMAC_PARAMETER(unit, scalar, 1)
SUMAC_PARAMETER(yield, scalar, 250)
SUMAC_PROPERTIES(only_3d)

SUMAC_POINTWISE(in, out)
{
    const sumac_real kappa = 160000, mu = 80000, slope = 2000;
    const sumac_real trace = sumac_mat_trace(in->grad_u);
    const sumac_mat deviator = sumac_mat_shift(sumac_mat_symmetric(in->grad_u), -trace / 3);
    const sumac_real elastic = mu * sumac_sqrt(6 * sumac_mat_squared_norm(deviator));
    const sumac_real returned = (3 * mu * in->yield + slope * elastic) / (3 * mu + slope);
    const sumac_real secant = elastic > in->yield ? mu * returned / elastic : mu;
    out->grad_v =
        sumac_mat_scale(in->unit, sumac_mat_shift(sumac_mat_scale(2 * secant, deviator), kappa * trace));
}
