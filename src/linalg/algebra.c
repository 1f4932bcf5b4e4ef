/* The public operations on vectors, each as one fused kernel. */
#include <math.h>

#include "core/options.h"
#include "linalg/fused.h"

static sumac_status run_with_scalars(fused_kind kind, const sumac_vector *output, const sumac_vector *x,
                                     const sumac_vector *y, double alpha, double beta)
{
    const sumac_precision precision = output ? output->precision : SUMAC_FLOAT64;
    sumac_status status = scalar_check(alpha, kind == FUSED_SHIFT ? "the value" : "alpha", precision);
    if (!status) status = scalar_check(beta, "beta", precision);
    const fused_call call = {.vectors = {output, x, y},
                             .coefficients = {{.factor = alpha}, {.factor = beta}}};
    return status ? status : fused_run(kind, &call);
}

sumac_status sumac_vector_fill(sumac_vector *y, double value)
{
    return fused_run(FUSED_FILL, &(fused_call){.vectors = {y}, .coefficients = {{.factor = value}}});
}

sumac_status sumac_vector_shift(sumac_vector *y, double value)
{
    return run_with_scalars(FUSED_SHIFT, y, NULL, NULL, value, 0);
}

sumac_status sumac_vector_scale(sumac_vector *y, double alpha)
{
    return run_with_scalars(FUSED_SCALE, y, y, NULL, alpha, 0);
}

sumac_status sumac_vector_update(double alpha, const sumac_vector *x, double beta, sumac_vector *y)
{
    return y ? run_with_scalars(beta == 0 ? FUSED_SCALE : FUSED_COMBINE, y, x, y, alpha, beta) : REQUIRE(y);
}

sumac_status sumac_vector_combine(double alpha, const sumac_vector *x, double beta, const sumac_vector *y,
                                  sumac_vector *z)
{
    return run_with_scalars(FUSED_COMBINE, z, x, y, alpha, beta);
}

sumac_status sumac_vector_multiply(const sumac_vector *x, const sumac_vector *y, sumac_vector *z)
{
    return run_with_scalars(FUSED_MULTIPLY, z, x, y, 1, 0);
}

sumac_status sumac_vector_divide(const sumac_vector *x, const sumac_vector *y, sumac_vector *z)
{
    return fused_run(FUSED_DIVIDE, &(fused_call){.vectors = {z, x, y}});
}

sumac_status sumac_vector_dot(const sumac_vector *x, const sumac_vector *y, double *dot)
{
    if (!dot) return comm_refuse(vector_comm(x), REQUIRE(dot));
    *dot = 0;
    return fused_run_to_host(FUSED_DOT, &(fused_call){.vectors = {x, y}}, dot);
}

sumac_status sumac_vector_sum(const sumac_vector *x, double *sum)
{
    if (!sum) return comm_refuse(vector_comm(x), REQUIRE(sum));
    *sum = 0;
    return fused_run_to_host(FUSED_SUM, &(fused_call){.vectors = {x}}, sum);
}

static double root_of_squares(const double sums[FUSED_SUMS])
{
    /* hypot lets an infinity hide a NaN. */
    if (isnan(sums[1])) return sums[1];
    return hypot(hypot(sqrt(sums[0]) / FUSED_RESCALE, sqrt(sums[1])), sqrt(sums[2]) * FUSED_RESCALE);
}

sumac_status sumac_vector_norm(const sumac_vector *x, sumac_norm kind, double *norm)
{
    static const fused_kind kernels[] = {
        [SUMAC_NORM_2] = FUSED_SQUARES, [SUMAC_NORM_1] = FUSED_MAGNITUDES, [SUMAC_NORM_MAX] = FUSED_LARGEST};
    if (!norm) return comm_refuse(vector_comm(x), REQUIRE(norm));
    *norm = 0;
    double sums[FUSED_SUMS] = {0};
    sumac_status status = options_check_enum((int)kind, SUMAC_NORM_MAX, "norm");
    if (status) return comm_refuse(vector_comm(x), status);
    status = fused_run_to_host(kernels[kind], &(fused_call){.vectors = {x}}, sums);
    if (!status) *norm = kind == SUMAC_NORM_2 ? root_of_squares(sums) : sums[0];
    return status;
}

static sumac_status check_to_host(const sumac_vector *x, sumac_check check, int *answer)
{
    if (!answer) return comm_refuse(vector_comm(x), FAIL(SUMAC_ERROR_ARGUMENT, "the answer is NULL"));
    *answer = 0;
    double counts[FUSED_SUMS] = {0};
    const sumac_status status = fused_run_to_host(FUSED_NOT_FINITE, &(fused_call){.vectors = {x}}, counts);
    if (!status) fused_answer(&(answer_arguments){counts, answer, check});
    return status;
}

sumac_status sumac_vector_has_nan(const sumac_vector *x, int *answer)
{
    return check_to_host(x, SUMAC_HAS_NAN, answer);
}

sumac_status sumac_vector_has_inf(const sumac_vector *x, int *answer)
{
    return check_to_host(x, SUMAC_HAS_INF, answer);
}

sumac_status sumac_vector_is_finite(const sumac_vector *x, int *answer)
{
    return check_to_host(x, SUMAC_IS_FINITE, answer);
}

sumac_status sumac_vector_check_async(const sumac_vector *x, sumac_check check, int *answer)
{
    comm_enter(vector_comm(x));
    sumac_status status = REQUIRE(x);
    if (!status) status = options_check_enum((int)check, SUMAC_IS_FINITE, "check");
    if (!status)
        status = device_check_pointer(x->device, answer, sizeof *answer, sizeof *answer, "the answer");
    if (!status) status = fused_run_check(x, check, answer);
    return comm_agree(vector_comm(x), status);
}
