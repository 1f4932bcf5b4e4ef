/* The derivative of neo_hookean.c at `state`. A `sign` of -1 plants a mistake in one term. */
#include <sumac/pointwise.h>

SUMAC_TRIAL(u, vector, gradient)
SUMAC_TEST(v, vector, gradient)
SUMAC_FIELD(state, vector, gradient)
SUMAC_PARAMETER(lambda, scalar, 2)
SUMAC_PARAMETER(mu, scalar, 0.75)
SUMAC_PARAMETER(sign, scalar, 1)
SUMAC_PROPERTIES(linear)

SUMAC_POINTWISE(in, out)
{
    const sumac_mat f = sumac_mat_shift(in->grad_state, 1);
    const sumac_mat g = sumac_mat_transpose(sumac_mat_inverse(f));
    const sumac_real factor = in->lambda * log(sumac_mat_determinant(f)) - in->mu;
    const sumac_real change_of_factor = in->sign * in->lambda * sumac_mat_contract(g, in->grad_u);
    const sumac_mat loss_of_g = sumac_mat_multiply(sumac_mat_multiply(g, sumac_mat_transpose(in->grad_u)), g);
    out->grad_v = sumac_mat_add(
        sumac_mat_scale(in->mu, in->grad_u),
        sumac_mat_subtract(sumac_mat_scale(change_of_factor, g), sumac_mat_scale(factor, loss_of_g)));
}
