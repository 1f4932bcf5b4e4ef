#include "precondition/chebyshev.h"

/* The estimate lies under the largest eigenvalue, and the polynomial grows quickly past its range. */
static const double margin = 1.1;

sumac_status chebyshev_update(chebyshev *method, int steps, const null_space *modes)
{
    const linear_system *system = &method->system;
    const linear_system known = {system->device, system->precision, system->length,
                                 .diagonal = method->diagonal};
    sumac_status status = system_vector(system, &method->inverse_diagonal);
    if (!status) status = system_vector(system, &method->product);
    if (!status) status = system_vector(system, &method->spare);
    if (!status)
        status = system_invert_diagonal(method->diagonal ? &known : system, true, method->inverse_diagonal);
    if (!status)
        status = spectrum_estimate(&(spectrum_request){system, method->inverse_diagonal, modes, steps},
                                   method->product, method->spare, &method->range);
    method->range.upper *= margin;
    return status;
}

void chebyshev_free(chebyshev *method)
{
    sumac_vector_destroy(method->inverse_diagonal);
    sumac_vector_destroy(method->product);
    sumac_vector_destroy(method->spare);
    *method = (chebyshev){0};
}

/* next = x + momentum (x - before) + length D^-1 (f - A x). NULL stands for a vector of zeros. */
static sumac_status step(const chebyshev *method, const sumac_vector *f, const sumac_vector *before,
                         const sumac_vector *x, double momentum, double length, sumac_vector *next)
{
    const sumac_vector *d = method->inverse_diagonal;
    if (!x)
        return pass_run(PASS_MULTIPLY,
                        &(pass_call){.vectors = {next, d, f}, .coefficients = {{.factor = length}}});
    const pass_call call = {
        .vectors = {next, x, d, f, method->product, before},
        .coefficients = {{.factor = 1 + momentum}, {.factor = length}, {.factor = -momentum}}};
    const sumac_status status = system_apply(&method->system, x, method->product);
    return status ? status : pass_run(before ? PASS_CHEBYSHEV : PASS_RELAX, &call);
}

/* Each iterate takes the place of the one before the last, and the final one goes to x. */
sumac_status chebyshev_run(const chebyshev *method, const sumac_vector *f, bool from_zero, sumac_vector *x)
{
    const double centre = (method->range.upper + method->range.lower) / 2;
    const double radius = (method->range.upper - method->range.lower) / 2;
    const sumac_vector *before = NULL, *now = from_zero ? NULL : x;
    double rho = radius / centre, momentum = 0, length = 1 / centre;
    sumac_status status = SUMAC_OK;
    for (int k = 1; k <= method->degree && !status; k++) {
        sumac_vector *next = k == method->degree || now == method->spare ? x : method->spare;
        status = step(method, f, before, now, momentum, length, next);
        before = now;
        now = next;
        length = 2 / (2 * centre - radius * rho);
        momentum = rho * length * radius / 2;
        rho = length * radius / 2;
    }
    return status;
}

sumac_status chebyshev_apply(const sumac_vector *f, sumac_vector *x, void *method)
{
    return chebyshev_run(method, f, true, x);
}
