#include "precondition/coarse.h"

#include <math.h>
#include <sumac/assemble.h>
#include <sumac/matrix.h>

#include "operator/operator.h"

/* A factor is taken if it is cheap, or if the polynomial would be long and the factor is within reach. */
enum {
    CHEAP_UNKNOWNS = 20000,
    LONG_DEGREE = 200,
    MOST_DEGREE = 4000,
    GMRES_STEPS = 100
};
static const double cheap_flops = 5e8, most_flops = 5e10;

/* What an iterative method leaves of the error. The smoothers leave more. */
static const double reduction = 0.01;

/* GMRES sees its residual fall by `reduction` only if rounding leaves less. */
static sumac_status check_lowest_eigenvalue(const coarse_solver *coarse, double lowest, bool by_gmres)
{
    const sumac_precision precision = coarse->polynomial.system.precision;
    return lowest >= fmax(coarse->least_eigenvalue, by_gmres ? precision_epsilon(precision) / reduction : 0)
               ? SUMAC_OK
               : FAIL(SUMAC_ERROR_SOLVE, "the coarsest level is too ill-conditioned for %s",
                      precision_name(precision));
}

static sumac_status hand_to_caller(coarse_solver *coarse, const sumac_solver_options *options)
{
    const linear_system *system = &coarse->polynomial.system;
    coarse->solve = (linear_map){options->coarse_solve, options->context};
    coarse->name = "callback";
    if (!options->coarse_setup) return SUMAC_OK;
    sumac_status status =
        coarse->matrix ? SUMAC_OK
                       : sumac_matrix_create(system->device, SUMAC_MATRIX(.precision = system->precision),
                                             &coarse->matrix);
    if (!status) status = sumac_operator_assemble(system->op, coarse->matrix);
    return status ? status : options->coarse_setup(coarse->matrix, options->context);
}

/* Compares y . A x with x . A y for random vectors. Each is about |A x| in size, whatever the length. */
static sumac_status test_symmetry(coarse_solver *coarse, bool *symmetric)
{
    const linear_system *system = &coarse->polynomial.system;
    double forms[2] = {0}, norm = 0;
    sumac_status status = krylov_reserve(system, &coarse->gmres, 3);
    sumac_vector **v = coarse->gmres.vectors;
    for (int k = 0; k < 2 && !status; k++) status = system_noise(system, k, v[k]);
    for (int k = 0; k < 2 && !status; k++) {
        status = system_apply(system, v[k], v[2]);
        if (!status) status = sumac_vector_dot(v[1 - k], v[2], &forms[k]);
    }
    if (!status) status = sumac_vector_norm(v[2], SUMAC_NORM_2, &norm);
    *symmetric = !(fabs(forms[0] - forms[1]) > 1e-4 * norm);
    return status;
}

static sumac_status apply_gmres(const sumac_vector *b, sumac_vector *x, void *context)
{
    coarse_solver *coarse = context;
    const krylov_task task = {&coarse->polynomial.system, &coarse->gmres, coarse->polynomial.inverse_diagonal,
                              .restart = GMRES_STEPS};
    return gmres_run(&task, b, x,
                     &(progress){.rule = {.tolerance = reduction, .max_iterations = 10 * GMRES_STEPS}});
}

/* For D^-1 b = 1 the solution is about 1 over the lowest eigenvalue. */
static sumac_status check_gmres(coarse_solver *coarse)
{
    chebyshev *own = &coarse->polynomial;
    double largest = 0;
    sumac_status status = system_vector(&own->system, &own->product);
    if (!status) status = system_vector(&own->system, &own->spare);
    if (!status) status = sumac_vector_fill(own->product, 1);
    if (!status) status = sumac_vector_divide(own->product, own->inverse_diagonal, own->product);
    if (!status) status = system_zero_fixed(&own->system, own->product);
    if (!status) status = apply_gmres(own->product, own->spare, coarse);
    if (!status) status = sumac_vector_norm(own->spare, SUMAC_NORM_MAX, &largest);
    return status ? status : check_lowest_eigenvalue(coarse, 1 / largest, true);
}

static sumac_status choose_gmres(coarse_solver *coarse)
{
    chebyshev *own = &coarse->polynomial;
    coarse->solve = (linear_map){apply_gmres, coarse};
    coarse->name = "gmres";
    sumac_status status = system_vector(&own->system, &own->inverse_diagonal);
    if (!status) status = system_invert_diagonal(&own->system, false, own->inverse_diagonal);
    return status || coarse->least_eigenvalue == 0 ? status : check_gmres(coarse);
}

/* k steps leave at most 2 exp(-2 k / sqrt(condition)). */
static sumac_status choose_polynomial(coarse_solver *coarse, const null_space *modes, int steps)
{
    chebyshev *own = &coarse->polynomial;
    coarse->solve = (linear_map){chebyshev_apply, own};
    coarse->name = "chebyshev";
    const sumac_status status = chebyshev_update(own, steps, modes);
    if (status) return status;
    const double steps_for_root = log(2 / reduction) / 2;
    own->range.lower = fmax(own->range.lower, own->range.upper * pow(steps_for_root / MOST_DEGREE, 2));
    own->degree = (int)ceil(steps_for_root * sqrt(own->range.upper / own->range.lower));
    return SUMAC_OK;
}

static sumac_status choose_factor(coarse_solver *coarse, const null_space *modes, double flops)
{
    const linear_system *system = &coarse->polynomial.system;
    sumac_status status = direct_update(&coarse->direct, system->op, modes, flops);
    if (!status && coarse->least_eigenvalue > 0) {
        double lowest = 0;
        status = direct_lowest_eigenvalue(&coarse->direct, &lowest);
        if (!status) status = check_lowest_eigenvalue(coarse, lowest, false);
        status = comm_agree(system_comm(system), status);
    }
    if (status) {
        direct_free(&coarse->direct);
    } else {
        coarse->solve = (linear_map){direct_apply, &coarse->direct};
        coarse->name = "cholesky";
    }
    return status;
}

/* Whatever keeps the factor from being made, the polynomial serves. That does not go for a failure that a
 * rank brings from earlier, nor for one that a higher precision may cure. */
static sumac_status try_factor(coarse_solver *coarse, const null_space *modes, double flops, bool *made)
{
    sumac_comm *comm = system_comm(&coarse->polynomial.system);
    sumac_status status = comm_agree(comm, SUMAC_OK);
    if (status) return status;
    status = choose_factor(coarse, modes, flops);
    if (status == SUMAC_ERROR_SOLVE && coarse->least_eigenvalue > 0) return status;
    *made = !status;
    comm_enter(comm);
    return SUMAC_OK;
}

static sumac_status choose_cheaper(coarse_solver *coarse, const null_space *modes)
{
    bool made = false;
    const bool is_small = layout_global_length(coarse->polynomial.system.op->output) <= CHEAP_UNKNOWNS;
    sumac_status status = is_small ? try_factor(coarse, modes, cheap_flops, &made) : SUMAC_OK;
    if (status || made) return status;
    /* These steps find the lower end wherever the polynomial is short, and otherwise show that it is long. */
    status = choose_polynomial(coarse, modes, 2 * LONG_DEGREE);
    if (status || coarse->polynomial.degree <= LONG_DEGREE) return status;
    status = try_factor(coarse, modes, most_flops, &made);
    return status || made ? status : choose_polynomial(coarse, modes, MOST_DEGREE);
}

static sumac_status choose_symmetric(coarse_solver *coarse, const sumac_solver_options *options)
{
    const linear_system *system = &coarse->polynomial.system;
    null_space modes = {0};
    sumac_status status = options->up_to_constant ? null_space_create(system, &modes) : SUMAC_OK;
    if (!status)
        status = options->coarse_method == SUMAC_COARSE_ITERATIVE || !layout_global_length(system->op->output)
                     ? choose_polynomial(coarse, &modes, MOST_DEGREE)
                 : options->coarse_method == SUMAC_COARSE_CHOLESKY ? choose_factor(coarse, &modes, INFINITY)
                                                                   : choose_cheaper(coarse, &modes);
    null_space_free(&modes);
    return status;
}

sumac_status coarse_update(coarse_solver *coarse, sumac_operator *op, const sumac_solver_options *options)
{
    coarse->polynomial.system = system_of_operator(op);
    if (options->coarse_solve) return hand_to_caller(coarse, options);
    bool symmetric = false;
    const sumac_status status = test_symmetry(coarse, &symmetric);
    if (status) return status;
    if (symmetric) return choose_symmetric(coarse, options);
    return options->coarse_method == SUMAC_COARSE_CHOLESKY
               ? FAIL(SUMAC_ERROR_ARGUMENT, "the operator is not symmetric, so it has no Cholesky factor")
               : choose_gmres(coarse);
}

void coarse_free(coarse_solver *coarse)
{
    chebyshev_free(&coarse->polynomial);
    direct_free(&coarse->direct);
    krylov_space_free(&coarse->gmres);
    sumac_matrix_destroy(coarse->matrix);
    *coarse = (coarse_solver){0};
}
